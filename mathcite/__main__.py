import sys

from mathcite.ui.cli import main

sys.exit(main())
