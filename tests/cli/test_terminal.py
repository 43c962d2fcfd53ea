from rich.console import Console

from smhd_core.cli.terminal import Steps
from smhd_core.progress import during, listening, track


class Watch:
    def __init__(self):
        self.now, self.lines = 0, []
        self.steps = Steps(lambda: self.now)

    def wait(self, seconds):
        for _ in range(seconds):
            self.now += 1
            self.lines += self.steps.new_lines()


def test_a_log_names_slow_steps_now_and_then_and_quick_ones_never():
    watch = Watch()
    with listening(watch.steps.hear):
        with during("Compiling"):
            watch.wait(30)
        for _ in track(range(25), "Comparisons", 25):
            for _ in track(range(1), "Splits", 1):
                watch.wait(1)
    watch.wait(60)
    assert watch.lines == ["Compiling", *(f"Comparisons: {done} of 25" for done in (2, 12, 22))]


def test_a_bar_gives_the_count_and_the_time_left_and_a_name_stays_text():
    watch, console = Watch(), Console(width=120)
    watch.steps.hear("[bold]Permutations", 0, 1000)
    for done in (125, 250):
        watch.wait(15)
        watch.steps.hear("[bold]Permutations", done, 1000)
    watch.steps.hear("Just begun", 0, 5)
    with console.capture() as shown:
        console.print(watch.steps.bars())
    (line,) = shown.get().splitlines()
    assert line.startswith("[bold]Permutations")
    assert line.endswith("250 of 1,000 0:00:30 0:01:30")
