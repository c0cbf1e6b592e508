"""Steps that nbgrader_config.py adds to nbgrader's own."""

import re

from nbformat import NotebookNode
from nbgrader.preprocessors import NbGraderPreprocessor
from nbgrader.utils import is_grade
from traitlets import Integer

Step = tuple[NotebookNode, dict]


class SetSeed(NbGraderPreprocessor):
    """Write the seed into the notebook, so that a student needs no other file."""

    seed = Integer(0, min=0).tag(config=True)

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> Step:
        cell.source = re.sub(r"^( *SEED = )\d+", rf"\g<1>{self.seed}", cell.source, flags=re.M)
        return cell, resources


class ClearTags(NbGraderPreprocessor):
    """A test tagged skip-execution would raise no error, and so earn its marks."""

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> Step:
        cell.metadata.pop("tags", None)
        return cell, resources


class TidyTestOutput(NbGraderPreprocessor):
    """Keep only the last line of a test's error.

    A traceback quotes the hidden tests. And nbgrader gives no marks to a test that prints a
    warning, which a right answer may do.
    """

    def preprocess_cell(self, cell: NotebookNode, resources: dict, index: int) -> Step:
        if cell.cell_type == "code" and is_grade(cell):
            cell.outputs = [each for each in cell.outputs if each.output_type == "error"]
            for error in cell.outputs:
                error.traceback = [f"{error.ename}: {error.evalue}"]
        return cell, resources
