"""Holds the JSON Schema to the loader, in the current folder.

against_loader.py SCHEMA valid FILE...   YAML files, and the YAML blocks of Markdown ones
against_loader.py SCHEMA keys SPEC C     the sound spec, the schema and the C tables have one set of keys
against_loader.py SCHEMA spoilt SPEC N   both judge alike every Nth way to spoil that spec
"""

import copy
import json
import re
import subprocess
import sys

import jsonschema
import yaml

# What the loader says of a key or a value that the schema should have refused.
WRONG_FORM = re.compile(
    r"' takes a|has no value; give a|unknown (key|order|kind|log|leftover|direction|scheduler)"
    r"|expected lines|whole number|true or false|not a time|a percentage|plain number|is a size"
)
ANY_NAME = "*"


def require(condition, *words):
    if not condition:
        sys.exit(" ".join(map(str, words)))


def read_yaml(text):
    """Editors read YAML 1.2, in which 01:30:00 is no number."""
    return yaml.load(re.sub(r"(?<=[ \[])(\d+(:\d\d)+)(?=[,\]}\n])", r"'\1'", text), yaml.CSafeLoader)


def ways(schema):
    """All the forms that a value may have, or an item of it."""
    if "$ref" in schema:
        return ways(SCHEMA["definitions"][schema["$ref"].split("/")[-1]])
    inner = schema.get("anyOf", []) + ([schema["items"]] if "items" in schema else [])
    return [schema] + [way for each in inner for way in ways(each)]


def members(schema):
    found = {}
    for way in ways(schema):
        found.update(way.get("properties", {}))
        if way.get("additionalProperties"):
            found[ANY_NAME] = way["additionalProperties"]
    return found


def declared(schema):
    for member in members(schema).values():
        yield ways(member)[0]
        yield from declared(member)


def used(value, schema, path=()):
    """The path to each key, with its schema."""
    if isinstance(value, list):
        for index, item in enumerate(value):
            yield from used(item, schema, path + (index,))
    elif isinstance(value, dict):
        for name, inner in value.items():
            member = members(schema).get(name) or members(schema)[ANY_NAME]
            yield path + (name,), ways(member)[0]
            yield from used(inner, member, path + (name,))


def complaint_of_loader(spec):
    with open("spoilt.yaml", "w") as file:
        file.write(json.dumps(spec).replace(": null", ": "))
    command = ["campaign", "plan", "spoilt.yaml", "--profile", "quick"]
    plan = subprocess.run(command, capture_output=True, text=True)
    require(plan.returncode in (0, 2), plan.stderr)
    return plan.stderr if plan.returncode else ""


def with_value(spec, path, value):
    spec = parent = copy.deepcopy(spec)
    for step in path[:-1]:
        parent = parent[step]
    parent[path[-1]] = value
    return spec


def alone(path, value):
    for step in reversed(path):
        value = [value] if isinstance(step, int) else {step: value}
    return value


def spoilings(spec):
    yield ("experiments", "build", "vars"), {"a": 1}
    yield ("experiments", "build", "experiments"), {"a": {"run": "true"}}
    yield ("profiles", "quick", "profiles"), {"a": {"repeats": 1}}
    yield ("experiments", "build", "time"), 45
    yield ("experiments", "build", "time"), "2:30"
    yield ("experiments", "build", "memory"), 500
    yield ("experiments", "build", "nodes"), 1.5
    seen = set()
    for path, schema in used(spec, SCHEMA):
        if path[:-1] not in seen:
            yield path[:-1] + (path[-1] + "z",), "word"
        if schema["description"] not in seen:
            choices = [name for way in ways(schema) for name in way.get("enum", [])]
            for value in ["word", ["word"], {"word": "word"}, None] + choices[:4]:
                yield path, value
        seen |= {path[:-1], schema["description"]}


def check_valid(*paths):
    jsonschema.Draft7Validator.check_schema(SCHEMA)
    texts = []
    for path in paths:
        text = open(path).read()
        blocks = re.findall(r"^```yaml\n(.*?)^```", text, re.M | re.S)
        texts += blocks if path.endswith(".md") else [text]
    require(len(texts) > 30, "too few specs were found")
    for text in texts:
        for error in VALIDATOR.iter_errors(read_yaml(text)):
            require(False, text, list(error.absolute_path), error.message)


def check_keys(spec_path, tables_path):
    spec = read_yaml(open(spec_path).read())
    VALIDATOR.validate(spec)
    require(not complaint_of_loader(spec), complaint_of_loader(spec))
    unused = {key["description"] for key in declared(SCHEMA)}
    unused -= {key["description"] for _, key in used(spec, SCHEMA)}
    require(not unused, spec_path, "lacks the keys for:", unused)
    tables = open(tables_path).read().partition("format_table_keys")[0]
    names = set(re.findall(r'KEY\("(\w+)"', tables))
    listed = {name for key in [SCHEMA, *declared(SCHEMA)] for name in members(key)} - {ANY_NAME}
    require(names == listed, "only on one side:", names ^ listed)


def check_spoilt(spec_path, stride):
    spec = read_yaml(open(spec_path).read())
    refused, faults = 0, []
    for path, value in list(spoilings(spec))[:: int(stride)]:
        complaint = complaint_of_loader(with_value(spec, path, value))
        if VALIDATOR.is_valid(alone(path, value)):
            if WRONG_FORM.search(complaint):
                faults.append(f"only the loader refuses {path} = {value}: {complaint}")
        elif complaint:
            refused += 1
        else:
            faults.append(f"only the schema refuses {path} = {value}\n")
    require(not faults, *faults)
    require(refused * int(stride) > 200, "only", refused, "were refused")


SCHEMA = json.load(open(sys.argv[1]))
VALIDATOR = jsonschema.Draft7Validator(SCHEMA)
{"valid": check_valid, "keys": check_keys, "spoilt": check_spoilt}[sys.argv[2]](*sys.argv[3:])
