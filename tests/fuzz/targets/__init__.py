"""One module for each parser of text that other people wrote.

A target defines `SEEDS`, inputs that it reads well, and `check(data)`, which raises if the product
crashes on `data` or breaks a promise about it. `WORDS` may list tokens for the fuzzer to splice in.
"""

from pkgutil import iter_modules

NAMES = sorted(module.name for module in iter_modules(__path__))
