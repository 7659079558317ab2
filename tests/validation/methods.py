"""Every method on the same step, timed to the same residuals."""

from page import Outcome, panels
from runs import Program, Settings, container

METHODS = ["gauss-seidel", "block-jacobi", "jacobi", "apgd"]
TOLERANCES = [1e-3, 1e-4, 1e-5]
CAP = 10_000


def methods(program: Program) -> Outcome:
    box = container(8000, 62, 36)
    landing = program.run("filling", box | {"run.duration": 3, "solver.method": "gauss-seidel"})
    step: Settings = {key: value for key, value in box.items() if key.startswith("walls")}
    step |= landing.as_start("rough") | {"run.duration": 0.01, "solver.iterations": CAP}
    laws = ["coulomb", "relaxed"]
    figure, axes = panels(*((f"iteration, {law}", "residual") for law in laws))
    table, claims = [["Law", "Method", *(f"To {most:.0e}" for most in TOLERANCES)]], {}
    for law, panel in zip(laws, axes, strict=True):
        seconds = {}
        for method in METHODS:
            row, solver = [law, method], step | {"solver.method": method, "solver.friction": law}
            for tolerance in TOLERANCES:
                settings = solver | {"solver.tolerance": tolerance, "output.convergence_at": 0.01}
                repeats = [program.run("filling", settings, threads=1) for _ in range(3)]
                run = min(repeats, key=lambda each: each.solve_seconds)
                reached = run.summary["unconverged_steps"] == 0
                seconds[method] = run.solve_seconds
                cost = f"{1e3 * run.solve_seconds:,.0f} ms ({run.summary['iterations']:,})"
                row.append(cost if reached else f"not in {CAP:,}")
                if law == "relaxed" or tolerance >= 1e-4:
                    claims[f"{method} reaches {tolerance:.0e}, {law}"] = reached
            history = run.table("convergence")
            panel.loglog(history["iteration"][1:], history["residual"][1:], lw=1, label=method)
            table.append(row)
        claims[f"Gauss-Seidel beats Jacobi and APGD, {law}"] = all(
            seconds["gauss-seidel"] < seconds[other] for other in ["jacobi", "apgd"]
        )
    return Outcome(figure, table, claims)
