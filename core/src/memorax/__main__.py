import sys


def main() -> None:
    # A hook is dispatched before click, which costs several bare Python starts and exits 2.
    if sys.argv[1:2] == ["hook"] and sys.argv[2:] != ["--help"]:
        from memorax.hook.relay import run

        run(None, sys.argv[2] if len(sys.argv) > 2 else "")
    else:
        from memorax.cli.main import memorax

        memorax(prog_name="memorax")


if __name__ == "__main__":
    main()
