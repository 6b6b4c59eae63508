from benchmarks import corrections


def test_the_report_counts_first_hits_and_replacements(tmp_path, capsys):
    pairs = tmp_path / "pairs.txt"
    pairs.write_text(
        "R | I live in Rome. | I moved to Oslo. | Where do I live?\n"
        "K | I live in Rome. | My sister moved to Oslo. | Where do I live?\n"
    )
    corrections.main([str(pairs)])
    assert [line.split(" | ", 1)[1] for line in capsys.readouterr().out.splitlines()[2:]] == [
        "1 | 1 | 1 | 1 |",
        "1 | 1 | 1 | 0 |",
    ]
