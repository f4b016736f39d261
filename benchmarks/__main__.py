"""Run the benchmarks, each in a process of its own, and put their rows in docs/performance.md.

python -m benchmarks [NAME...]
"""

import re
import subprocess
import sys

from benchmarks.measure import ROOT

PAGE = ROOT / "docs/performance.md"
TABLE = re.compile(r"(<!-- (\w+) -->\n\n\|.*\n\|.*\n)(?:\|.*\n)*")  # a benchmark's name, a header, and rows


def main(chosen: list[str]) -> None:
    for name in chosen or [table[2] for table in TABLE.finditer(PAGE.read_text())]:
        command = [sys.executable, "-m", f"benchmarks.{name}"]
        rows = ""
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True, cwd=ROOT) as benchmark:
            for line in benchmark.stdout:
                print(line, end="", flush=True)
                rows += line * line.startswith("|")
        if benchmark.returncode:
            sys.exit(f"benchmarks.{name} failed, so its table is unchanged")
        page = PAGE.read_text()
        table = next(table for table in TABLE.finditer(page) if table[2] == name)
        PAGE.write_text(page[: table.end(1)] + rows + page[table.end() :])


if __name__ == "__main__":
    main(sys.argv[1:])
