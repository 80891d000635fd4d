"""Cross-build, and run the vectors and the plugin's tests. Only what has changed is built again."""

import argparse
import subprocess
import sys

from tools.platforms.catalogue import PLATFORMS


def main() -> int:
    parser = argparse.ArgumentParser(
        prog="tools/run.py platforms",
        description=__doc__,
        epilog="\n".join(f"  {name:15}{platform.title}" for name, platform in PLATFORMS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("names", nargs="*", metavar="PLATFORM", help="by default, all that this machine has tools for")
    parser.add_argument("--pytest", nargs=argparse.REMAINDER, help="run pytest with these arguments, and nothing else")
    arguments = parser.parse_args()
    for name in set(arguments.names) - PLATFORMS.keys():
        parser.error(f"{name} is none of {', '.join(PLATFORMS)}")
    outcomes = {name: outcome_of(name, arguments.pytest) for name in arguments.names or PLATFORMS}
    print("", *(f"{name:15}{outcome}" for name, outcome in outcomes.items()), sep="\n")
    # A platform that was asked for by name must run. Of the others, one must.
    counted = [outcome for outcome in outcomes.values() if arguments.names or not outcome.startswith("not run")]
    return 0 if set(counted) == {"passed"} else 1


def outcome_of(name: str, pytest_arguments: list[str] | None) -> str:
    platform = PLATFORMS[name]
    if missing := [need.remedy for need in platform.needs if not need.is_met()]:
        return f"not run; it needs {', '.join(missing)}"
    print(f"== {platform.title}", flush=True)
    try:
        failed = platform.failed_checks(name, pytest_arguments)
    except (OSError, subprocess.CalledProcessError) as error:
        return f"FAILED to build or start: {error}"
    return f"FAILED: {' and '.join(failed)}" if failed else "passed"


if __name__ == "__main__":
    sys.exit(main())
