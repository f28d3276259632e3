"""%%nestprof, for IPython and Jupyter."""

from __future__ import annotations

import argparse
import ast
import importlib
import shlex
from typing import Any, NoReturn

from ._recording import record


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        usage_error = importlib.import_module("IPython.core.error").UsageError
        raise usage_error(f"{message}. {self.format_usage().strip()}")


def _parse(line: str) -> argparse.Namespace:
    parser = _Parser("%%nestprof", add_help=False)
    parser.add_argument("-o", "--output", metavar="FILE", default="cell.nprof")
    parser.add_argument("-q", "--quiet", action="store_true")
    parser.add_argument("--rate", metavar="HZ", type=int)
    return parser.parse_args(shlex.split(line, comments=True))


def load_ipython_extension(shell: Any) -> None:
    """Called by `%load_ext nestprof`."""

    def nestprof(line: str, cell: str) -> object:
        """Records the cell, and prints the report: %%nestprof [-o FILE] [-q] [--rate HZ]

        The profile is written to FILE, by default cell.nprof. -q leaves the report out.
        """
        options = _parse(line)
        source = shell.transform_cell(cell)
        name = shell.compile.cache(source, shell.execution_count)
        tree = shell.transform_ast(shell.compile.ast_parse(source, name))
        # As in any cell, a last expression is the result.
        has_result = tree.body and isinstance(tree.body[-1], ast.Expr)
        last = (
            ast.Expression(tree.body.pop().value) if has_result else ast.parse("None", mode="eval")
        )
        statements, result = shell.compile(tree, name, "exec"), shell.compile(last, name, "eval")
        recording = record(options.output, rate=options.rate)
        try:
            with recording:
                exec(statements, shell.user_global_ns, shell.user_ns)
                return eval(result, shell.user_global_ns, shell.user_ns)
        finally:
            if recording.written and not options.quiet:
                print(recording.text(), end="")

    shell.register_magic_function(nestprof, "cell")
