"""Adds calls to the learner's syntax tree, so that the watcher sees each value and each turn of a loop.

`w -= lr * dw` becomes `w -= see(see(lr) * see(dw)); see(w)`. `see` returns its argument, so no result changes.
"""

import ast
from typing import Any

from ..values import Site

SEE, LOOP, TURN, EACH = "_tutor_see_", "_tutor_loop_", "_tutor_turn_", "_tutor_each_"
RESULT_ROLES = ("returned", "assigned", "accumulated", "passed")
"""The roles of finished values, from the most deliberate to the least. Others are "addend" and "inner"."""

_READS = (ast.Name, ast.Attribute, ast.Subscript)
_COMPUTED = (ast.BinOp, ast.UnaryOp, ast.Call)


class Rewriter(ast.NodeTransformer):
    def __init__(self, sites: list[Site], file: str, watch_loops: bool) -> None:
        self._sites, self._file, self._watch_loops = sites, file, watch_loops
        self._line, self._function = 0, ""
        self.used_by_functions: set[str] = set()

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, ast.stmt):
            self._line = node.lineno
        if isinstance(node, _COMPUTED):
            return self._seen(node, "inner")
        return node if isinstance(node, ast.pattern | ast.arg) else super().visit(node)

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        if any("jit" in ast.unparse(decorator) for decorator in node.decorator_list):
            return node  # a compiler could not follow the added calls
        self.used_by_functions |= names_in(node)
        outer, self._function = self._function, node.name
        returns, node.returns = node.returns, None
        self.generic_visit(node)
        self._function, node.returns = outer, returns
        return node

    def visit_For(self, node: ast.For | ast.While) -> ast.AST:
        pauses = any(isinstance(inner, ast.Yield | ast.YieldFrom) for inner in ast.walk(node))
        site = self._site("loop", mentions=names_in(node))
        self.generic_visit(node)
        if pauses or not self._watch_loops:
            return node
        node.body = [ast.copy_location(ast.With([ast.withitem(_call(TURN, site))], node.body), node)]
        return ast.copy_location(ast.With([ast.withitem(_call(LOOP, site))], [node]), node)

    visit_While = visit_For

    def visit_ListComp(self, node: ast.ListComp) -> ast.AST:
        """`[step(batch) for batch in batches]` is a training loop too."""
        calls, first, names = isinstance(node.elt, ast.Call), node.generators[0], names_in(node)
        self.generic_visit(node)
        if calls and self._watch_loops and not first.is_async:
            first.iter = _call(EACH, self._site("loop", mentions=names), first.iter)
        return node

    def visit_Assign(self, node: ast.Assign) -> list[ast.stmt]:
        node.value = self._seen(node.value, "assigned", ast.unparse(node.targets[0]))
        unpacked = [part for target in node.targets if isinstance(target, ast.Tuple) for part in target.elts]
        return [node, *self._read_back(unpacked, node)]

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        node.value = node.value and self._seen(node.value, "assigned", ast.unparse(node.target))
        return node

    def visit_AugAssign(self, node: ast.AugAssign) -> list[ast.stmt]:
        adds = isinstance(node.op, ast.Add) and isinstance(node.value, _READS)
        node.value = self._seen(node.value, "addend" if adds else "accumulated", ast.unparse(node.target))
        return [node, *self._read_back([node.target], node)]

    def visit_Return(self, node: ast.Return) -> ast.AST:
        if isinstance(node.value, ast.Tuple):
            node.value.elts = [self._seen(part, "returned") for part in node.value.elts]
        elif node.value:
            node.value = self._seen(node.value, "returned", self._function)
        return node

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        self.used_by_functions |= names_in(node)
        node.body = self._seen(node.body, "returned")
        return node

    def visit_BinOp(self, node: ast.BinOp) -> ast.AST:
        adds = isinstance(node.op, ast.Add | ast.Sub)
        node.left, node.right = (
            self._seen(side, "addend" if adds and isinstance(side, _READS) else "inner")
            for side in (node.left, node.right)
        )
        return node

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", "") == "sum" and node.args and isinstance(node.args[0], ast.GeneratorExp):
            node.args[0] = ast.copy_location(ast.ListComp(node.args[0].elt, node.args[0].generators), node)
        node.func = self.visit(node.func)
        node.args = [self._seen(argument, "passed") for argument in node.args]
        for keyword in node.keywords:
            keyword.value = self._seen(keyword.value, "passed")
        return node

    def visit_Attribute(self, node: ast.Attribute | ast.Subscript) -> ast.AST:
        node.value = self._seen(node.value, "inner")
        return node

    visit_Subscript = visit_Attribute

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        node.left, *node.comparators = (self._seen(side, "inner") for side in (node.left, *node.comparators))
        return node

    def visit_FormattedValue(self, node: ast.FormattedValue) -> ast.AST:
        node.value = self._seen(node.value, "passed")
        return node

    def _seen(self, node: ast.expr, role: str, name: str = "") -> ast.expr:
        name = name or (ast.unparse(node) if isinstance(node, _READS) else "")
        is_number = isinstance(node, ast.Constant) and isinstance(node.value, int | float)
        wanted = is_number or isinstance(node, (*_READS, *_COMPUTED, ast.Compare, ast.IfExp, ast.ListComp))
        node = super().visit(node)
        if not wanted:
            return node
        return ast.copy_location(_call(SEE, self._site(role, name), node), node)

    def _read_back(self, targets: list[ast.expr], after: ast.stmt) -> list[ast.stmt]:
        names = [target.id for target in targets if isinstance(target, ast.Name)]
        reads = [ast.copy_location(ast.Name(name, ast.Load()), after) for name in names]
        return [ast.copy_location(ast.Expr(self._seen(read, "assigned")), after) for read in reads]

    def _site(self, role: str, name: str = "", mentions: frozenset[str] = frozenset()) -> int:
        self._sites.append(Site(f"{self._file}, line {self._line}", role, name, self._function, mentions))
        return len(self._sites) - 1


def names_in(node: ast.AST) -> frozenset[str]:
    return frozenset(getattr(part, "id", "") or getattr(part, "attr", "") for part in ast.walk(node))


def _call(hook: str, site: int, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Name(hook, ast.Load()), [ast.Constant(site), *arguments], [])
