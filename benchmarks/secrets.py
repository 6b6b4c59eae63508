"""How many credentials does detection catch, and how many harmless texts does it touch?

python -m benchmarks.secrets benchmarks/data/secrets-dev.jsonl [--misses]
python -m benchmarks.secrets benchmarks/data/secrets-test.jsonl

The texts are model-written and model-labelled. A line has a "text" and its "secrets", which may be none.
The test file is kept back: look only at its totals.
"""

import argparse
import json
from pathlib import Path

from keepsay._text.secrets import find_secrets, mask_secrets


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("file", type=Path)
    parser.add_argument("--misses", action="store_true", help="print each text that was judged wrongly")
    arguments = parser.parse_args()
    values = caught = exact = harmless = touched = 0
    for row in map(json.loads, arguments.file.read_text(encoding="utf-8").splitlines()):
        text, secrets = row["text"], row["secrets"]
        found = [text[secret.start : secret.end] for secret in find_secrets(text)]
        values += len(secrets)
        caught += sum(any(secret in each for each in found) for secret in secrets)
        exact += sum(secret in found for secret in secrets)
        harmless += not secrets
        touched += bool(found) and not secrets
        if arguments.misses and set(found) != set(secrets):
            print(f"{mask_secrets(text)!r}: found {found}, not {secrets}")
    print(f"Caught whole: {caught} of {values} values ({caught / values:.1%}), {exact} of them to the character")
    print(f"Sealed wrongly: {touched} of {harmless} harmless texts ({touched / harmless:.1%})")


if __name__ == "__main__":
    main()
