"""What a person or a group's admins can choose."""
