import multiprocessing
import pickle
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
import seqgrain as sg
from distributed import Client, LocalCluster
from helpers import simple, stranded


def job(seed):
    made = sg.simulate_pairs(300, seed=seed)
    fit = sg.fit_matrix(made, "cv")
    hits = sg.align_pairs(made.targets, made.queries, fit.matrix)
    return (
        hits.cigars,
        sg.orient(made.targets).log_odds.tolist(),
        sg.count_kmers(made.targets, 3).counts.tolist(),
    )


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_calls_work_after_fork_and_from_threads():
    expected = [job(seed) for seed in range(6)]
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(job, range(6)).get(60) == expected
    with ThreadPoolExecutor(6) as threads:
        assert list(threads.map(job, range(6))) == expected


def test_a_cluster_gives_the_local_result():
    alignments, reads = (
        [Path(f"{part}.{suffix}").absolute() for part in range(3)] for suffix in ("maf", "fa")
    )
    for seed, (maf, fasta) in enumerate(zip(alignments, reads, strict=True)):
        (made := sg.simulate_pairs(1000, seed=seed)).save(maf)
        made.targets.save(fasta)
    calls = [
        lambda **how: sg.count_substitutions(alignments, **how),
        lambda **how: sg.count_kmers(reads, 5, canonical=True, **how),
        lambda **how: sg.study_recovery(sizes=[25], corpora=600, **how).table,
        lambda **how: sg.study_accuracy(sizes=[25], corpora=300, tests=10, **how).table,
        lambda **how: sg.search(reads[0], reads[1], "+2/-3", top=2, **how).to_dict()["cigar"],
        lambda **how: sg.search(reads[0], None, "+2/-3", top=2, **how).to_dict()["cigar"],
    ]
    options = {
        "n_workers": 2,
        "threads_per_worker": 1,
        "host": "127.0.0.1",
        "dashboard_address": None,
    }
    with (
        LocalCluster(processes=True, worker_dashboard_address="127.0.0.1:0", **options) as cluster,
        Client(cluster) as client,
    ):
        for call in calls:
            assert call(executor=client.get_executor()) == call()
        with pytest.raises(sg.SeqgrainError, match="No such file"):
            sg.count_kmers([*reads, Path("missing")], 5, executor=client.get_executor())


def public_objects():
    made, reads = sg.simulate_pairs(40), stranded(30)
    fit, chain = sg.fit_matrix(made), sg.fit_markov(reads, 2)
    hits = sg.align_pairs(made.targets, list(made.queries), fit.matrix)
    return [
        *(
            made,
            made.targets,
            sg.Process.named("additive"),
            fit,
            fit.counts,
            fit.partition,
            fit.matrix,
            fit.ranking,
        ),
        *(
            fit.verdict,
            sg.fit_terms(made),
            sg.train_matrix(made),
            hits,
            hits[0],
            sg.search(made.targets, made.queries[:3], "+2/-3"),
            sg.Sampling("queries", 9, 8, 2, 1),
            fit.matrix.export("last"),
        ),
        *(
            sg.align_posterior("ACGT", "AGT", simple()),
            sg.count_kmers(reads, 2),
            chain,
            sg.orient(reads, chain),
            sg.orient(reads).libraries[0],
            sg.infer_strandedness(reads),
        ),
        *(
            sg.select_markov(reads, [1]),
            sg.fit_strand_model(reads),
            sg.study_recovery(sizes=[9], corpora=3),
        ),
        *(fit.method, fit.ranking[0], fit.counts.gaps, fit.matrix.gaps, fit.matrix.gap_chances),
        *(sg.Boundary(("AG",), 0.1, 0.2), sg.train_matrix(made).training, chain.calibration),
        sg.fit_strand_model(reads).transitions,
        *(fit.counts.left_out, sg.Location(0, 1, "+", 1)),
        sg.SeqgrainError("bad"),
        sg.SeqgrainWarning("odd"),
    ]


def test_every_public_object_pickles_and_shows_itself():
    objects = public_objects()
    classes = {value for name in sg.__all__ if isinstance(value := getattr(sg, name), type)}
    assert classes - {sg.Writer} <= set(map(type, objects))
    for original in objects:
        copy = pickle.loads(pickle.dumps(original))
        assert (repr(copy), str(copy)) == (repr(original), str(original))
        if hasattr(original, "to_dict"):
            assert copy._repr_html_() == original._repr_html_()
            assert repr(copy.to_dict()) == repr(original.to_dict())
