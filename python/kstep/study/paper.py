"""The paper's figure at print size: accuracy against updates for IL, RL and their sum."""

from matplotlib import rc_context
from matplotlib.figure import Figure

from kstep.study.figures import curves
from kstep.study.grid import Results
from kstep.study.page import Page, draw_band

# One column of a two-column page. Journals ask for embedded TrueType fonts.
INCHES = (3.5, 2.5)
DOTS_PER_INCH = 300
LINE_STYLES = ["-", "--", "-."]  # So that it reads in grey too.


def draw(results: Results, page: Page) -> None:
    [arms] = results.values()
    with rc_context({"font.size": 8, "pdf.fonttype": 42, "lines.linewidth": 1.2}):
        figure = Figure(figsize=INCHES, layout="constrained")
        axes = figure.subplots()
        for i, (name, result) in enumerate(arms.items()):
            updates = curves(result, "update")[0]
            draw_band(axes, updates, 100 * curves(result, "accuracy_random"), name, i)
            axes.lines[-1].set(linestyle=LINE_STYLES[i])
        greedy = 100 * curves(result, "greedy_random").mean()
        axes.axhline(greedy, color="grey", linestyle=":", label="Greedy")
        axes.set(xlabel="Updates", ylabel="Accuracy, %", xlim=(0, updates[-1]), ylim=(0, 101))
        axes.legend(loc="lower right")
        figure.savefig(page.images / "paper.pdf", metadata={"CreationDate": None})
        page.draw("paper", figure, DOTS_PER_INCH)
