"""How our code is compiled: each kernel is optimised once, with all its helpers inlined.

This makes compiling three times as fast as numba's own pipeline does. Its one catch is that a
negative index does not count from the end of an array.
"""

from types import FunctionType, SimpleNamespace

import llvmlite.binding as llvm
from llvmlite.ir import IRBuilder
from numba import types
from numba.core import callconv, codegen, compiler, ir
from numba.core.base import BaseContext
from numba.core.compiler_machinery import FunctionPass, PassManager, register_pass
from numba.core.typed_passes import NopythonRewrites
from numba.core.typing import Context


class _FragmentLibrary(codegen.JITCodeLibrary):
    """Code that is only ever inlined. Numba would optimise and assemble it at each level of calls."""

    codegen = SimpleNamespace(set_env=lambda name, environment: None)

    def _optimize_final_module(self) -> None:
        pass

    def _finalize_final_module(self) -> None:
        self._finalized = True

    def get_pointer_to_function(self, name: str) -> int:
        self._ensure_finalized()
        return 0


class _ShortLoopLibrary(codegen.JITCodeLibrary):
    """Code whose loops run over a few actions, where unrolling and vectorising only cost time."""

    def _optimize_functions(self, module: llvm.ModuleRef) -> None:
        module.data_layout = self._codegen._data_layout

    def _optimize_final_module(self) -> None:
        tuning = llvm.create_pipeline_tuning_options(speed_level=2)
        tuning.loop_vectorization = tuning.loop_interleaving = tuning.loop_unrolling = False
        builder = llvm.create_pass_builder(self._codegen._tm, tuning)
        builder.getModulePassManager().run(self._final_module, builder)


@register_pass(mutates_CFG=False, analysis_only=False)
class _UnsignedIndices(FunctionPass):
    """Drops the test for a negative index, three more instructions for each array access."""

    _name = "markov_games_unsigned_indices"

    def __init__(self) -> None:
        super().__init__()

    def run_pass(self, state: compiler.StateDict) -> bool:
        for node, call in list(state.calltypes.items()):
            indexes = isinstance(node, ir.SetItem) or getattr(node, "op", None) == "getitem"
            if indexes and isinstance(call.args[0], types.Array):
                array, index, *value = call.args
                del state.calltypes[node]
                state.calltypes[node] = call.replace(args=(array, _unsigned(index), *value))
        return True


def _unsigned(index: types.Type) -> types.Type:
    if isinstance(index, types.BaseTuple):
        return types.BaseTuple.from_types([_unsigned(one) for one in index])
    return types.uintp if isinstance(index, types.Integer) else index


def _pipeline(library_class: type) -> type:
    class Pipeline(compiler.Compiler):
        def __init__(
            self,
            typing: Context,
            target: BaseContext,
            library: codegen.CodeLibrary,
            arguments: tuple[types.Type, ...],
            result: types.Type | None,
            flags: compiler.Flags,
            local_types: dict[str, types.Type],
        ) -> None:
            # A helper inherits reference counting from a user's method, whose indices may be wrong.
            flags.boundscheck = flags.nrt
            super().__init__(typing, target, library, arguments, result, flags, local_types)

        def define_pipelines(self) -> list[PassManager]:
            passes = compiler.DefaultPassBuilder.define_nopython_pipeline(self.state)
            passes.add_pass_after(_UnsignedIndices, NopythonRewrites)
            passes.finalize()
            return [passes]

        def compile_extra(self, function: FunctionType) -> compiler.CompileResult:
            library = library_class(self.state.targetctx.codegen(), function.__qualname__)
            library.enable_object_caching()
            self.state.library = library
            return super().compile_extra(function)

    return Pipeline


class _WholeDivisionRaises(callconv.NumpyErrorModel):
    """Floats may divide by zero, as in NumPy. Whole numbers have no infinity, and would give 0."""

    def fp_zero_division(
        self, builder: IRBuilder, exc_args: tuple[str], loc: ir.Loc | None = None
    ) -> bool:
        if raises := exc_args[0].startswith("integer"):
            self.call_conv.return_user_exc(builder, ZeroDivisionError, exc_args, loc)
        return raises


WHOLE_DIVISION_RAISES = "markov_games"
callconv.error_models[WHOLE_DIVISION_RAISES] = _WholeDivisionRaises

FRAGMENT = _pipeline(_FragmentLibrary)
SHORT_LOOPS = _pipeline(_ShortLoopLibrary)
