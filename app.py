"""Starts the chat: the same as `tutor serve`."""

import sys

from tutor.cli.main import main

if __name__ == "__main__":
    sys.exit(main(["serve", *sys.argv[1:]]))
