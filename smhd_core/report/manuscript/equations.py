"""LaTeX as Word's own equations (Office Math), by way of MathML."""

from html import unescape
from typing import Any
from xml.etree.ElementTree import Element

from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from latex2mathml.converter import convert_to_element

# Each MathML construct's counterpart, and the names of its arguments there.
_CONSTRUCTS = {
    "msub": ("sSub", "e", "sub"),
    "munder": ("sSub", "e", "sub"),
    "msup": ("sSup", "e", "sup"),
    "msubsup": ("sSubSup", "e", "sub", "sup"),
    "munderover": ("sSubSup", "e", "sub", "sup"),
    "mfrac": ("f", "num", "den"),
}


def equation(latex: str) -> Any:
    """An element that a paragraph can hold."""
    return _element("oMath", *_converted(convert_to_element(latex)))


def _converted(node: Element) -> list[Any]:
    if node.tag in _CONSTRUCTS:
        name, *roles = _CONSTRUCTS[node.tag]
        arguments = zip(roles, node, strict=True)
        return [_element(name, *(_element(role, *_converted(each)) for role, each in arguments))]
    if len(node):
        return [element for child in node for element in _converted(child)]
    text = _element("t")
    text.text = "\N{EN SPACE}" if node.tag == "mspace" else unescape(node.text or "")
    text.set(qn("xml:space"), "preserve")
    is_variable = node.tag == "mi" and len(text.text) == 1 and node.get("mathvariant") != "normal"
    return [
        _element("r", text)
        if is_variable
        else _element("r", _element("rPr", _element("nor")), text)
    ]


def _element(name: str, *children: Any) -> Any:
    element = OxmlElement(f"m:{name}")
    element.extend(children)
    return element
