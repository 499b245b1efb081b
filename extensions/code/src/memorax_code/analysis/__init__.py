"""The analyses of impact, history, structure, routes and flows, by the name of their question."""

QUESTIONS: dict[str, str] = {
    "impact": f"{__name__}.impact:impact",
    "impact_of_diff": f"{__name__}.impact:impact_of_diff",
    "context": f"{__name__}.context:context",
    "history": f"{__name__}.history:history",
    "changes": f"{__name__}.history:changes",
    "dead": f"{__name__}.dead:dead",
    "complex": f"{__name__}.structure:most_complex",
    "central": f"{__name__}.central:central",
    "entries": f"{__name__}.flows:entries",
    "flow": f"{__name__}.flows:flow",
    "landmarks": f"{__name__}.landmarks:landmarks",
    "communities": f"{__name__}.structure:communities",
    "routes": f"{__name__}.routes.matches:routes",
    "as_of": f"{__name__}.past:as_of",
}
