"""Models' files from Hugging Face, and what is made from them."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from filelock import FileLock


def model_file(name: str, file: str) -> str:
    from huggingface_hub import hf_hub_download, try_to_load_from_cache

    cached = try_to_load_from_cache(name, file)  # so that only the first use touches the network
    return cached if isinstance(cached, str) else str(hf_hub_download(name, file))


def converted(name: str, target: str, convert: Callable[[str, str, Path], object]) -> Path:
    """A file or folder that is made once, from the model's configuration and weights, and kept beside the download."""
    from huggingface_hub import cached_assets_path

    weights = model_file(name, "model.safetensors")
    path = cached_assets_path("mathcite", name, Path(weights).parent.name) / target
    if not path.exists():
        # In a scratch folder, so that neither a crash nor another process meets half of it.
        with FileLock(f"{path}.lock"), TemporaryDirectory(dir=path.parent) as scratch:
            if not path.exists():
                convert(model_file(name, "config.json"), weights, draft := Path(scratch, target))
                draft.rename(path)
    return path
