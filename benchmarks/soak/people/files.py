"""Sending a document."""

from benchmarks.soak.journal import File
from benchmarks.soak.people.world import Group, Steps, Voice, as_a_caption

# None of its words is in anyone's talk, so only a question about it finds it.
CLAUSE = "Clause {}. The tenant of {} shall give ninety days of notice. " + "Premises apply. " * 25
SHORT_PARAGRAPHS, LONG_PARAGRAPHS = 3, 40


def document(voice: Voice, *, long: bool) -> tuple[str, bytes, int]:
    token, paragraphs = voice.mark("t"), LONG_PARAGRAPHS if long else SHORT_PARAGRAPHS
    text = "\n\n".join(CLAUSE.format(number, token) for number in range(paragraphs))
    return token, text.encode(), paragraphs


def send(voice: Voice, group: Group | None, token: str, data: bytes, paragraphs: int = 0) -> File:
    said, update = voice.write(group, asking="summarise")
    voice.world.telegram.files[token] = data
    about = {"file_id": token, "file_unique_id": token, "file_size": len(data)}
    as_a_caption(update, document=about | {"file_name": f"{token} lease.txt"})
    voice.world.journal.files.append(file := File(token, said, paragraphs))
    voice.post((said, update))
    return file


def send_a_document(voice: Voice) -> Steps[None]:
    long, group = voice.random.random() < 0.5, voice.place()
    voice.did(f"sent a {'long' if long else 'short'} document")
    said = send(voice, group, *document(voice, long=long)).message
    yield from voice.sees(group, said.posted_at, lambda sent: said.tag in sent.text)
