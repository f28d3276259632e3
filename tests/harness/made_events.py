"""Profiles with samples of events, on the lines of one function, `solve`."""

from made_profiles import FUNCTION, SAMPLES, SELF, Frame, Made, container, records


def made_events(path, events, *ranks):
    """Each rank gives, by line, every event's count and then its number of samples."""
    cells = [
        {
            (Frame(name="solve", kind=FUNCTION, module="app", file="app.c", line=line),): values
            for line, values in rank.items()
        }
        for rank in ranks
    ]
    profile = Made(len(ranks), samples={(rank, 0): {} for rank in range(len(ranks))})
    columns = [(metric, role) for metric in range(len(events)) for role in (SELF, SAMPLES)]
    table = profile.table(columns, cells)
    metrics = [(profile.text(name), profile.text("count"), 1, 0) for name in events]
    info = b"\1" + records(*metrics, numbers=[2]) + records() * 3
    shared = [(b"CODE", profile.code()), (b"RANK", profile.places()), (b"INFO", info)]
    text = b"".join(word.encode() + b"\0" for word in profile.texts)
    path.write_bytes(container([(b"TEXT", text), *shared, *table], len(ranks)))
    return path
