"""Where the `keepsay` command starts. A hook runs before every prompt, so it skips the command line's imports."""

import sys


def main() -> None:
    if sys.argv[1:2] == ["hook"]:
        from keepsay._adapters.hooks import run

        run.answer_if_plain(sys.argv[2:])
    from keepsay._adapters import cli

    cli.main()


if __name__ == "__main__":
    main()
