import json


def event(name: str, **fields: object) -> str:
    """A server-sent event whose data repeats its name as `type`."""
    return f"event: {name}\ndata: {json.dumps({'type': name, **fields})}\n\n"
