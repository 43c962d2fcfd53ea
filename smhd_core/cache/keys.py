"""The key of a result: a digest of its inputs' content and of the code that they refer to.

`joblib.hash` will not do. It ignores the order of a dict, which a result may depend on, and tells
one array used twice from two equal arrays, so that a notebook would miss its parent's results.
"""

import pickle
from dataclasses import dataclass
from hashlib import sha256
from types import SimpleNamespace
from typing import Any, Generic, TypeVar

from pydantic import BaseModel

from smhd_core.software import CORE, fingerprint

Value = TypeVar("Value")


@dataclass(frozen=True)
class Ignored(Generic[Value]):
    """An argument of `remember` that the result does not depend on, such as a temporary path."""

    value: Value


def key_of(content: object) -> str:
    digest, packages = sha256(), {CORE}

    class Pickler(pickle.Pickler):
        def reducer_override(self, value: Any) -> Any:
            if callable(value):  # a function or a class, which is pickled by name, without its code
                packages.add((getattr(value, "__module__", None) or CORE).partition(".")[0])
            if isinstance(value, Ignored):
                return Ignored, ()
            if isinstance(value, BaseModel):  # a default is the same as a setting that repeats it
                return type(value), ({name: _whole(setting) for name, setting in value},)
            if hasattr(type(value), "__arrow_array__"):  # Arrow's buffers hold padding
                return type(value), (str(value.dtype), value.tolist())
            return NotImplemented

    file = SimpleNamespace(write=digest.update)
    pickler = Pickler(file, 5, buffer_callback=lambda buffer: digest.update(buffer.raw()))
    pickler.fast = True  # or it would matter which equal objects are one and the same
    pickler.dump(content)
    digest.update("".join(map(fingerprint, sorted(packages))).encode())
    return digest.hexdigest()


def _whole(setting: object) -> object:
    """A default of 0 is read back from a file as 0.0."""
    return int(setting) if isinstance(setting, float) and setting.is_integer() else setting
