"""The key files, where the manual says that they are: beside the config file."""

import os
from pathlib import Path


def vault_key_file():
    return Path(os.environ["KEEPSAY_CONFIG"]).with_name("vault.key")


def pack_key_file():
    return Path(os.environ["KEEPSAY_CONFIG"]).with_name("pack.key")
