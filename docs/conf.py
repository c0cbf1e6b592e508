"""The static site. Its source folder is the repository's root, so links work on GitHub too."""

project = "ecm-lite"
author = "The ecm-lite authors"
copyright = "2026, the ecm-lite authors"
extensions = ["myst_nb", "sphinx.ext.autodoc", "sphinx.ext.napoleon"]
root_doc = "docs/index"
include_patterns = ["README.md", "data/README.md", "docs/*.md", "notebooks/*.ipynb"]

nb_execution_mode = "off"  # the stored outputs are tested by nbval
myst_enable_extensions = ["dollarmath"]
myst_heading_anchors = 3
autodoc_typehints = "none"
napoleon_custom_sections = [("Attributes", "params_style")]
strip_signature_backslash = True  # keeps the underscore in names such as thresholds_
default_role = "code"
toc_object_entries_show_parents = "hide"

html_theme = "sphinx_book_theme"
html_title = "ecm-lite"
html_extra_path = ["root"]
