"""The folders whose pages gbrain keeps in its database and out of git, so that a clone lacks them."""

import posixpath
from pathlib import Path

from secondsource.schemas.errors import InputError
from secondsource.tools.files import read_text
from secondsource.tools.limits import SETTINGS

SETTINGS_FILE = "gbrain.yml"

# The second is the older name, which gbrain still reads.
_KEYS = ("db_only", "supabase_only")


def untracked_folders(root: Path) -> tuple[str, ...]:
    """Each as a relative path that ends in a slash.

    Raises:
        InputError: There is a gbrain.yml, and it cannot be read.
    """
    if not (root / SETTINGS_FILE).is_file():
        return ()
    import yaml

    text = read_text(root / SETTINGS_FILE, SETTINGS)
    try:
        storage = (yaml.safe_load(text) or {}).get("storage") or {}
        listed = [storage.get(key) or [] for key in _KEYS]
        names = [name for each in listed for name in ([each] if isinstance(each, str) else each)]
        return tuple(dict.fromkeys(f"{posixpath.normpath(name.strip('/'))}/" for name in names))
    except (yaml.YAMLError, ValueError, AttributeError, TypeError, RecursionError) as error:
        raise InputError("Make it valid YAML, with storage.db_only as a list of folders.") from error
