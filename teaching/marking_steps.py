"""Steps that nbgrader_config.py adds to nbgrader's own."""

import re
from urllib.parse import unquote

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from traitlets import Integer

Step = tuple[NotebookNode, dict]


class SetSeed(NbGraderPreprocessor):
    """Write the seed into the notebook, so that a student needs no other file."""

    seed = Integer(0, min=0).tag(config=True)

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> Step:
        cell.source = re.sub(r"^( *SEED = )\d+", rf"\g<1>{self.seed}", cell.source, flags=re.M)
        return cell, resources


class DropModelPictures(NbGraderPreprocessor):
    """Remove the pictures whose text was removed, and the outputs that widgets stored."""

    def preprocess(self, notebook: NotebookNode, resources: dict) -> Step:
        notebook.metadata.pop("widgets", None)
        for cell in notebook.cells:
            for name in list(cell.get("attachments", {})):
                if f"attachment:{name}" not in unquote(cell.source):
                    del cell.attachments[name]
        return notebook, resources
