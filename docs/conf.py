"""The static site. Its source folder is the repository's root, so links work on GitHub too."""

import os
import sys
from pathlib import Path

DOCS = Path(__file__).resolve().parent
sys.path += [str(DOCS / "extensions"), str(DOCS.with_name("teaching"))]

project = "ecm-lite"
author = "The ecm-lite authors"
copyright = "2026, the ecm-lite authors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
extensions += ["downloads", "formulas", "pictures", "web_text"]
root_doc = "docs/index"
include_patterns = [
    "README.md",
    "data/README.md",
    "benchmarks/README.md",
    "docs/*.md",
    "notebooks/*",
]

nb_execution_mode = "off"  # the stored outputs are tested by nbval
myst_enable_extensions = ["colon_fence", "dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]
strip_signature_backslash = True  # keeps the underscore in names such as thresholds_
default_role = "code"
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_math_renderer = "mathml"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False
html_title = "ecm-lite"
html_extra_path = ["root"]

# Only a build that is told the repository's address links to it.
if repository := os.environ.get("ECM_REPOSITORY"):
    link = {"name": "Repository", "url": repository, "html": "Repository", "class": ""}
    html_theme_options = {"footer_icons": [link]}
