"""Writes the C source of a correct extension type in a seeded style, or of the same type with one duty broken.

Every name starts with the seed's own prefix, so that many modules can share a file.
"""

import random
import re
from dataclasses import dataclass

NEW, OLD = "#if PY_VERSION_HEX >= 0x030D0000", "#if PY_VERSION_HEX < 0x030D0000"

# Each duty, and what it needs of the style.
DUTIES: dict[str, dict[str, object]] = {
    "held-reference": {},
    "new-reference": {},
    "owned-type": {"heap": True},
    "type-visit": {"heap": True},
    "managed-dict": {"heap": True, "attributes": "managed"},
    "dropped-result": {},
    "tested-result": {},
    "state-lookup": {"heap": True},
    "base-lookup": {"heap": True},
    "visited-twice": {},
    "weak-list-visited": {"weak": True},
    # These are right before 3.13, in ways that a fix for later Pythons could spoil.
    "type-visit-in-old-helper": {"heap": True},
    "reference-from-old-helper": {},
    # A fix of these must not make things worse elsewhere.
    "type-visit-with-lookup": {"heap": True},
    "dropped-result-with-clean-up": {},
    # Those of the gc rules.
    "unvisited": {},
    "bare-visit": {},
    "uncleared": {"dealloc_clears": False},
    "no-clear": {"dealloc_clears": False},
    "unsafe-clear": {},
    "unreleased": {"dealloc_clears": False},
    "no-releases": {"dealloc_clears": True},
    "unregistered-clear": {"dealloc_clears": True},
    "no-dict-clear": {"heap": True, "attributes": "managed"},
    "no-untrack": {},
    "late-untrack": {},
    "untracked": {"gc_new": True, "on_list": False},
    "tracked-early": {"gc_new": True, "on_list": False},
    "weak-references": {"weak": True},
    "type-release": {"heap": True},
    "type-read-late": {"heap": True},
    "no-flag": {"on_list": False, "gc_new": False, "attributes": "none"},
    "no-chain": {"on_list": True},
    "plain-free": {"on_list": False},
    "no-support": {"on_list": False, "gc_new": False, "attributes": "none", "dealloc_clears": False},
}


@dataclass
class Style:
    heap: bool
    on_list: bool  # Its base is list.
    gc_new: bool  # It is made by PyObject_GC_New, and so is final.
    weak: bool
    attributes: str
    members: int
    last_is_new: bool  # Only 3.13 and later have the last member.
    typed_self: bool
    helper: bool  # A helper makes the visits.
    dealloc_clears: bool
    traces: bool  # It uses a macro that is empty on new Pythons.
    prototypes: bool
    indent: str
    brace_line: bool
    name: str
    pick: int
    trashcan: bool
    derived: bool  # The module exports a subtype, whose functions call this type's.


def choose_style(rng: random.Random, needs: dict[str, object]) -> Style:
    def chance(odds: float) -> bool:
        return rng.random() < odds

    style = Style(
        heap=chance(0.6),
        on_list=chance(0.2),
        gc_new=chance(0.3),
        weak=chance(0.4),
        attributes=rng.choice(["none", "none", "offset", "managed"]),
        members=rng.randint(1, 3),
        last_is_new=chance(0.3),
        typed_self=chance(0.5),
        helper=chance(0.3),
        dealloc_clears=chance(0.5),
        traces=chance(0.2),
        prototypes=chance(0.3),
        indent=rng.choice(["    ", "\t", "  "]),
        brace_line=chance(0.6),
        name=rng.choice(["self", "box", "obj"]),
        pick=rng.randrange(60),
        trashcan=chance(0.2),
        derived=chance(0.25),
    )
    vars(style).update(needs)
    style.gc_new &= not style.on_list
    style.derived &= not style.gc_new
    style.last_is_new &= style.members > 1
    if style.attributes == "managed" and not style.heap:
        style.attributes = "offset"
    return style


class Module:
    """In its lines, `@` stands for the prefix, `self` for the typed pointer and `op` for the plain one."""

    def __init__(self, seed: int, broken: bool) -> None:
        rng = random.Random(seed)
        self.seed = seed
        self.duty = list(DUTIES)[seed % len(DUTIES)]
        self.style = choose_style(rng, DUTIES[self.duty])
        self.fault = self.duty if broken else None
        self.members = ["first", "second", "third"][: self.style.members]
        self.victim = self.members[self.style.pick % (self.style.members - self.style.last_is_new)]
        self.fields = self.members + ["dict"] * (self.style.attributes == "offset")
        self.has_gc = self.fault != "no-support"
        self.has_clear = self.has_gc and self.fault != "no-clear"
        self.has_flag = self.has_gc and self.fault != "no-flag"
        self.heads: list[str] = []

    def each(self, line: str, fields: list[str] | None = None, **instead: list[str]) -> list[str]:
        """The line for each field. `instead` has, by fault, the victim's lines."""
        lines = []
        for field in self.fields if fields is None else fields:
            own = instead.get((self.fault or "").replace("-", "_"), [line]) if field == self.victim else [line]
            own = [text.replace("$", field) for text in own]
            lines += [NEW, *own, "#endif"] if self.style.last_is_new and field == self.members[-1] else own
        return lines

    def function(self, returns: str, name: str, more: str, body: list[str]) -> list[str]:
        """A function of an instance."""
        style = self.style
        head = f"@{name}({'@Box *self' if style.typed_self else 'PyObject *op'}{more})"
        self.heads.append(f"static {returns} {head};")
        if style.traces and name != "members":
            body = ["@TRACE();", *body]
        if style.typed_self:
            body = [re.sub(r"\bop\b", "(PyObject *)self", line) for line in body]
        elif any(re.search(r"\bself\b", line) for line in body):
            always = re.search(r"\bself\b", re.sub(r"(?s)#if.*?#endif", "", "\n".join(body)))
            body = ["@Box *self = (@Box *)op;", *["(void)self;"] * (not always), *body]
        opening = [f"static {returns}", head, "{"] if style.brace_line else [f"static {returns} {head} {{"]
        return [*opening, *(line if line.startswith("#") else f"\t{line}" for line in body), "}", ""]

    def call(self, name: str, more: str = "") -> str:
        return f"@{name}({'self' if self.style.typed_self else 'op'}{more})"

    def visits(self) -> list[str]:
        visit = "visit(self->$, arg)"
        checked = [f"int status = self->$ ? {visit} : 0;"]
        return self.each(
            "Py_VISIT(self->$);",
            unvisited=[],
            visited_twice=["Py_VISIT(self->$);"] * 2,
            weak_list_visited=["Py_VISIT(self->$);", "Py_VISIT(self->weak);"],
            bare_visit=[f"int status = {visit};", "if (status)", "\treturn status;"],
            held_reference=[
                "Py_XINCREF(self->$);",
                *checked,
                "Py_XDECREF(self->$);",
                "if (status)",
                "\treturn status;",
            ],
            new_reference=["PyObject *held = Py_XNewRef(self->$);", "Py_VISIT(held);", "Py_XDECREF(held);"],
            dropped_result=["if (self->$)", f"\t{visit};"],
            tested_result=["if (self->$) {", f"\tif ({visit} < 0)", "\t\treturn -1;", "}"],
            dropped_result_with_clean_up=["self->busy++;", "if (self->$)", f"\t{visit};", "self = @leave(self);"],
            reference_from_old_helper=[
                *["@pin(self);", NEW, "Py_XINCREF(self->$);", "#endif"],
                *[*checked, "Py_XDECREF(self->$);", "if (status)", "\treturn status;"],
            ],
        )

    def type_visit(self) -> list[str]:
        plain = ["Py_VISIT(Py_TYPE(op));"] * self.style.heap
        lookup = ["PyType_GetModuleState(Py_TYPE(op))", "@state_of(op)"][self.style.pick % 2]
        return {
            "type-visit": [],
            "type-visit-with-lookup": [],
            "type-visit-in-old-helper": ["@VISIT_TYPE(op);"],
            "owned-type": ["PyObject *type = PyObject_Type(op);", "Py_VISIT(type);", "Py_DECREF(type);"],
            "state-lookup": [*plain, f"@State *state = {lookup};", "if (state && state->off)", "\treturn 0;"],
            "base-lookup": [
                *[*plain, "#if PY_VERSION_HEX >= 0x030E0000", "PyTypeObject *base;"],
                *["if (PyType_GetBaseByToken(Py_TYPE(op), &@def, &base) <= 0)", "\treturn 0;"],
                *["int final = base->tp_name == NULL;", "Py_DECREF(base);", "if (final)", "\treturn 0;", "#endif"],
            ],
        }.get(self.fault or "", plain)

    def helpers(self) -> list[str]:
        state_of = [
            "static @State *@state_of(PyObject *op)",
            "{",
            "\tPyObject *module = PyType_GetModuleByDef(Py_TYPE(op), &@def);",
            "\treturn module ? PyModule_GetState(module) : NULL;",
            "}",
        ]
        return {
            "state-lookup": [
                *[*state_of[:2], "\tif (Py_TYPE(op)->tp_mro == NULL)", "\t\treturn NULL;", *state_of[2:]],
                "void *@other_use(PyObject *op) { return @state_of(op); }",
            ],
            "type-visit-with-lookup": state_of,
            "type-visit-in-old-helper": [
                *[OLD, "#define @VISIT_TYPE(o) Py_VISIT(Py_TYPE(o))"],
                *["#else", "#define @VISIT_TYPE(o) (void)(o)", "#endif"],
            ],
            "reference-from-old-helper": [
                *["static void @pin(@Box *self)", "{", OLD, f"\tPy_XINCREF(self->{self.victim});", "#endif", "}"]
            ],
            "dropped-result-with-clean-up": ["static @Box *@leave(@Box *self) { self->busy--; return self; }"],
        }.get(self.fault or "", [])

    def managed(self, *lines: str) -> list[str]:
        left_out = self.fault == "managed-dict" or (self.fault == "no-dict-clear" and "Clear" in lines[0])
        return [NEW, *lines, "#endif"] if self.style.attributes == "managed" and not left_out else []

    def traverse(self) -> list[str]:
        more = ", visitproc visit, void *arg"
        lines, body = [], self.type_visit()
        if self.style.helper:
            lines = self.function("int", "members", more, [*self.visits(), "return 0;"])
            body += [f"int result = {self.call('members', ', visit, arg')};", "if (result)", "\treturn result;"]
        else:
            body += self.visits()
        body += self.managed("int dict = PyObject_VisitManagedDict(op, visit, arg);", "if (dict)", "\treturn dict;")
        chains = self.style.on_list and self.fault != "no-chain"
        body.append("return PyList_Type.tp_traverse(op, visit, arg);" if chains else "return 0;")
        return lines + self.function("int", "traverse", more, body)

    def clear(self) -> list[str]:
        body = self.each("Py_CLEAR(self->$);", uncleared=[], unsafe_clear=["Py_XDECREF(self->$);"])
        body += self.managed("PyObject_ClearManagedDict(op);")
        body.append("return PyList_Type.tp_clear(op);" if self.style.on_list else "return 0;")
        return self.function("int", "clear", "", body)

    def dealloc(self) -> list[str]:
        style = self.style
        untrack = ["PyObject_GC_UnTrack(op);"] * self.has_gc
        body = ["PyTypeObject *tp = Py_TYPE(op);"] * style.heap
        body += untrack * (self.fault not in ("no-untrack", "late-untrack"))
        trashcan = style.trashcan and self.has_gc
        body += ["Py_TRASHCAN_BEGIN(op, @dealloc)"] * trashcan
        body += ["@state_of(op)->freed++;"] * (self.fault == "type-visit-with-lookup")
        if style.weak and self.fault != "weak-references":
            body += ["if (self->weak != NULL)", "\tPyObject_ClearWeakRefs(op);"]
        if style.dealloc_clears:
            body += [f"{self.call('clear')};"] * (self.fault != "no-releases")
        else:
            body += self.each("Py_XDECREF(self->$);", unreleased=[]) + self.managed("PyObject_ClearManagedDict(op);")
        body += untrack * (self.fault == "late-untrack")
        if style.on_list:
            body.append("PyList_Type.tp_dealloc(op);")
        elif self.fault == "plain-free":
            body.append("PyObject_Free(op);")
        else:
            body.append("PyObject_GC_Del(op);" if style.gc_new else "Py_TYPE(op)->tp_free(op);")
        if style.heap:
            wrong = {"type-release": ["(void)tp;"], "type-read-late": ["(void)tp;", "Py_DECREF(Py_TYPE(op));"]}
            body += wrong.get(self.fault or "", ["Py_DECREF(tp);"])
        return self.function("void", "dealloc", "", body + ["Py_TRASHCAN_END"] * trashcan)

    def subtype(self) -> list[str]:
        """Its functions call the base's. Without a traverse of its own it inherits the flag."""
        style = self.style
        if not style.derived:
            return []
        body = ["PyObject_GC_UnTrack(op);"] * self.has_gc + [f"{self.call('dealloc')};"]
        lines = self.function("void", "sub_dealloc", "", body)
        slots, flags = {"dealloc": "(destructor)@sub_dealloc"}, "Py_TPFLAGS_BASETYPE"
        if style.pick % 2 and self.has_flag and self.has_clear and self.fault != "unregistered-clear":
            body = [f"return {self.call('traverse', ', visit, arg')};"]
            lines += self.function("int", "sub_traverse", ", visitproc visit, void *arg", body)
            slots |= {"traverse": "(traverseproc)@sub_traverse", "clear": "(inquiry)@clear"}
            flags += " | Py_TPFLAGS_HAVE_GC"
        if style.heap:
            return [
                *[*lines, "static PyType_Slot @sub_slots[] = {"],
                *[*(f"\t{{Py_tp_{slot}, {value}}}," for slot, value in slots.items()), "\t{0, NULL},", "};"],
                f'static PyType_Spec @sub_spec = {{"@.Box", 0, 0, {flags}, @sub_slots}};',
            ]
        slots |= {"name": '"@.Box"', "base": "&@Type", "flags": flags}
        entries = [f"\t.tp_{slot} = {value}," for slot, value in slots.items()]
        return [*lines, "static PyTypeObject @Sub = {", "\tPyVarObject_HEAD_INIT(NULL, 0)", *entries, "};"]

    def new(self) -> list[str]:
        if not self.style.gc_new:
            return []
        body = ["@Box *self = PyObject_GC_New(@Box, type);", "if (self == NULL)", "\treturn NULL;", "self->busy = 0;"]
        body += ["PyObject_GC_Track(self);"] * (self.fault == "tracked-early")
        body += self.each("self->$ = NULL;") + ["self->weak = NULL;"] * self.style.weak
        body += ["PyObject_GC_Track(self);"] * (self.fault not in ("untracked", "tracked-early"))
        body.append("return (PyObject *)self;")
        head = "static PyObject *@new(PyTypeObject *type, PyObject *args, PyObject *kwargs)"
        return [head, "{", *(line if line.startswith("#") else f"\t{line}" for line in body), "}", ""]

    def descriptors(self) -> list[str]:
        style = self.style
        lines = self.each('\t{"$", T_OBJECT, offsetof(@Box, $), 0},', self.members)
        lines.append('\t{"busy", T_INT, offsetof(@Box, busy), READONLY},')
        for wanted, name, field in (style.weak, "weaklist", "weak"), (style.attributes == "offset", "dict", "dict"):
            if wanted and style.heap:
                lines.append(f'\t{{"__{name}offset__", T_PYSSIZET, offsetof(@Box, {field}), READONLY}},')
        return ["static PyMemberDef @descriptors[] = {", *lines, "\t{NULL},", "};", ""]

    def definition(self) -> list[str]:
        style = self.style
        slots = {"dealloc": "(destructor)@dealloc", "members": "@descriptors"}
        slots |= {"traverse": "(traverseproc)@traverse"} if self.has_gc else {}
        slots |= {"clear": "(inquiry)@clear"} if self.has_clear and self.fault != "unregistered-clear" else {}
        slots |= {"base": "&PyList_Type"} if style.on_list else {"new": "@new" if style.gc_new else "PyType_GenericNew"}
        if not style.typed_self:
            slots = {slot: re.sub(r"^\(\w+\)", "", value) for slot, value in slots.items()}
        flags = ["Py_TPFLAGS_DEFAULT"] + ["Py_TPFLAGS_HAVE_GC"] * self.has_flag
        flags += ["Py_TPFLAGS_BASETYPE"] * (not style.gc_new) + ["MANAGED_DICT"] * (style.attributes == "managed")
        if style.heap:
            return [
                "static PyType_Slot @slots[] = {",
                *(f"\t{{Py_tp_{slot}, {value}}}," for slot, value in slots.items()),
                *["#if PY_VERSION_HEX >= 0x030E0000", "\t{Py_tp_token, &@def},", "#endif", "\t{0, NULL},", "};"],
                f'static PyType_Spec @spec = {{"@.Box", sizeof(@Box), 0, {" | ".join(flags)}, @slots}};',
            ]
        slots |= {"name": '"@.Box"', "basicsize": "sizeof(@Box)", "flags": " | ".join(flags)}
        slots |= {"weaklistoffset": "offsetof(@Box, weak)"} if style.weak else {}
        slots |= {"dictoffset": "offsetof(@Box, dict)"} if style.attributes == "offset" else {}
        entries = [f"\t.tp_{slot} = {value}," for slot, value in slots.items()]
        return ["static PyTypeObject @Type = {", "\tPyVarObject_HEAD_INIT(NULL, 0)", *entries, "};"]

    def text(self) -> str:
        style = self.style
        functions = self.traverse() if self.has_gc else []
        functions += (self.clear() if self.has_clear else []) + self.dealloc() + self.new()
        made = "PyType_FromModuleAndSpec(module, &@spec, NULL)"
        making = [f'\treturn PyModule_AddObject(module, "Box", {made});']
        if not style.heap:
            making = [f"\treturn PyModule_AddType(module, {'&@Sub' if style.derived else '&@Type'});"]
        elif style.derived:
            making = [
                f"\tPyObject *base = {made};",
                '\treturn PyModule_AddObject(module, "Box", PyType_FromModuleAndSpec(module, &@sub_spec, base));',
            ]
        traces = [OLD, "static long @traced;", "#define @TRACE() @traced++", "#else", "#define @TRACE()", "#endif"]
        lines = [
            "typedef struct {",
            "\tPyListObject list;" if style.on_list else "\tPyObject_HEAD",
            *self.each("\tPyObject *$;"),
            *["\tPyObject *weak;"] * style.weak,
            *["\tint busy;", "} @Box;", "typedef struct { int off; long freed; } @State;", "static PyModuleDef @def;"],
            *traces * style.traces,
            *self.heads * style.prototypes,
            *[*self.helpers(), "", *functions, *self.descriptors(), *self.definition(), *self.subtype(), ""],
            *["static int @exec(PyObject *module)", "{", *making, "}", ""],
            "static PyModuleDef_Slot @module_slots[] = {{Py_mod_exec, @exec}, {0, NULL}};",
            'static PyModuleDef @def = {PyModuleDef_HEAD_INIT, "@", NULL, sizeof(@State), NULL, @module_slots};',
            "PyMODINIT_FUNC PyInit_@(void) { return PyModuleDef_Init(&@def); }",
        ]
        text = re.sub(r"\bself\b", style.name, "\n".join(lines)).replace("\t", style.indent)
        return f"/* Seed {self.seed}: {self.duty} */\n" + text.replace("@", f"m{self.seed}_") + "\n\n"


PRELUDE = f"""#include <Python.h>
#include <structmember.h>

{NEW}
#define MANAGED_DICT Py_TPFLAGS_MANAGED_DICT
#else
#define MANAGED_DICT 0
#endif

"""
