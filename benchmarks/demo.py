"""The demo, and a daily run on it that finds nothing new."""

from benchmarks.measure import scratch, show, transit

if __name__ == "__main__":
    with scratch() as folder:
        cost = transit("demo", "-C", folder)
        show("transit demo", f"{cost.wall_s:.0f} s, {cost.peak_gb:.1f} GB", "< 180 s")
        show("its report", f"{(folder / 'report.html').stat().st_size / 1e6:.1f} MB", "< 8 MB")
        show("transit score, nothing changed", f"{transit('score', '-C', folder).wall_s:.1f} s")
