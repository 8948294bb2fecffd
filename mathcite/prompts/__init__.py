"""Every prompt is a text file here."""

from importlib.resources import files


def load_prompt(name: str) -> str:
    return (files(__name__) / f"{name}.txt").read_text(encoding="utf-8").strip()
