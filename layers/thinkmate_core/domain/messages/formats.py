"""What kind of file something is. Providers refuse one that is not what it is said to be."""

import re

PICTURE_TYPES = {
    "jpg": "image/jpeg",
    "jpeg": "image/jpeg",
    "png": "image/png",
    "webp": "image/webp",
    "gif": "image/gif",
}
# For each extension, the subtypes and the other extensions that mean it.
_SOUNDS = {
    "ogg": ("oga", "opus", "vorbis"),  # Newer transcribers know only the first.
    "mp3": ("mpeg", "mpeg3", "mpga"),
    "m4a": ("m4b", "mp4a-latm"),
    "wav": ("wave", "vnd.wave"),
    "flac": (),
    "aac": ("aacp",),
    "aiff": ("aif",),
    "amr": (),
    "wma": ("ms-wma",),
    "webm": ("weba",),
    "mp4": (),
}
_SOUND_OF = {name: sound for sound, names in _SOUNDS.items() for name in (sound, *names)}
_ALSO_VIDEO = ("webm", "mp4", "mpeg")
_SIGNATURES = {
    "jpg": rb"\xff\xd8\xff",
    "png": rb"\x89PNG\r\n",
    "webp": rb"RIFF....WEBP",
    "gif": rb"GIF8[79]a",
    "ogg": rb"OggS\0.{23}(?:OpusHead|\x01vorbis)",
    "mp3": rb"\xff[\xe2\xe3\xf2\xf3\xfa\xfb]",
    "m4a": rb"....ftypM4[AB]",
    "wav": rb"RIFF....WAVE",
    "flac": rb"fLaC",
    "webm": rb"\x1aE\xdf\xa3",
}


def extension_of(file_name: str) -> str:
    found = re.search(r"\.([a-z][a-z0-9]{1,4})\Z", file_name.lower())
    return found[1] if found else ""


def picture_type(mime_type: str, extension: str) -> str | None:
    """None unless vision models take it."""
    main, subtype = _split(mime_type)
    return PICTURE_TYPES.get(subtype if main == "image" else extension)


def is_sound(mime_type: str, extension: str) -> bool:
    main, subtype = _split(mime_type)
    by_name = extension in _SOUND_OF and extension not in _ALSO_VIDEO
    return by_name or (main == "audio" and subtype in _SOUND_OF)


def true_picture_type(data: bytes, mime_type: str) -> str:
    return PICTURE_TYPES.get(_by_signature(data), mime_type)


def true_sound_extension(data: bytes, mime_type: str, extension: str) -> str:
    """By its bytes, else by its name, else by its type."""
    main, subtype = _split(mime_type)
    declared = "m4a" if (main, subtype) == ("audio", "mp4") else subtype
    known = (_SOUND_OF.get(hint) for hint in (_by_signature(data), extension, declared))
    # A tag can stand before any sound, and a box of this kind can hold any.
    likely = "mp3" if data.startswith(b"ID3") else "m4a" if data[4:8] == b"ftyp" else "ogg"
    return next(filter(None, known), extension or likely)


def _split(mime_type: str) -> tuple[str, str]:
    main, _, subtype = mime_type.lower().partition(";")[0].strip().partition("/")
    return main, subtype.removeprefix("x-")


def _by_signature(data: bytes) -> str:
    found = (name for name, start in _SIGNATURES.items() if re.match(start, data, re.DOTALL))
    return next(found, "")
