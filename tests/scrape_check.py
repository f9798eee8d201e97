"""What `promtool check metrics` has against a scrape."""

import subprocess

# promtool dislikes the word "counter" in any name. These are public, and are about drivers' counters.
ACCEPTED_ADVICE = {f"rdmawatch_{name} metric name should not include type 'counter'"
                   for name in ("port_counter_total", "hw_counter_total", "port_counter_saturated")}


def promtool_complaints(scrape):
    check = subprocess.run(["promtool", "check", "metrics"], input=scrape, capture_output=True, text=True)
    lines = (check.stdout + check.stderr).splitlines()
    assert check.returncode in (0, 3), lines  # 3: it parsed, and there is advice
    return [line for line in lines if line not in ACCEPTED_ADVICE]
