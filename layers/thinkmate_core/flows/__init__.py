"""What the bot does, by feature. The modules beside the folders are shared by all of them."""
