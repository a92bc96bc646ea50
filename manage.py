#!/usr/bin/env python
from labsys.cli import main

if __name__ == "__main__":
    main()
