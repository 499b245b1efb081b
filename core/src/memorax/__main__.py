import sys


def _has_searched() -> bool:
    from memorax.cli.search_results import search_plainly

    return search_plainly(sys.argv[2:])


def main() -> None:
    # These are dispatched before click, which costs several bare Python starts and exits 2.
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] != ["--help"]:
        from memorax.hook.relay import run

        run(None, sys.argv[2] if len(sys.argv) > 2 else "")
    elif sys.argv[1:] == ["mcp"] or (sys.argv[1:3] == ["mcp", "--client"] and len(sys.argv) == 4):
        from memorax.mcp import server

        server.run(None, "".join(sys.argv[3:]))
    elif not (sys.argv[1:2] == ["search"] and _has_searched()):
        from memorax.cli.main import memorax

        memorax(prog_name="memorax")


if __name__ == "__main__":
    main()
