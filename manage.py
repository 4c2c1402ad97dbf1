#!/usr/bin/env python
from memory_app.cli import main

if __name__ == "__main__":
    main()
