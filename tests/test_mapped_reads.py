"""SAM, BAM, PAF, MAF and AXT, read as their specifications mean them."""

import gzip
import json
import re
from pathlib import Path

import numpy as np
import pytest
import seqgrain as sg
from helpers import cli, fasta, random_text, reverse_complement, tool, write

GENOME = "ACGTACGGTCAATTGGCCAA"
HEADER = f"@SQ\tSN:g\tLN:{len(GENOME)}\n"


def record(name="r", flag=0, position=1, mapq=60, cigar="8M", read="ACGTACTG", tags="MD:Z:6G1"):
    fields = name, flag, "g", position, mapq, cigar, "*", 0, 0, read, "*", tags
    return "\t".join(map(str, fields)).rstrip("\t") + "\n"


def sam_and_bam(*records):
    write("x.sam", HEADER + "".join(records))
    tool("samtools", "view", "-b", "-o", "x.bam", "x.sam")
    return "x.sam", "x.bam"


def test_flagged_reads_are_left_out_and_counted():
    flags = {"unmapped": 4, "secondary": 256, "failed QC": 512, "duplicate": 1024}
    records = [record(), record(flag=2048), record(mapq=255), record(mapq=5), record(mapq=0)]
    records += [record(flag=flag) for flag in flags.values()]
    for path in sam_and_bam(*records):
        counts = sg.count_substitutions(path)
        assert (counts.alignments, counts.columns) == (4, 32)
        assert counts.left_out.records == dict.fromkeys([*flags, "low MAPQ"], 1)
        assert sg.count_substitutions(path, min_mapq=6).left_out.records["low MAPQ"] == 2
        assert sg.count_substitutions(path, min_mapq=0).alignments == 5
        assert sg.count_substitutions(path, primary_only=False).alignments == 8
    assert "1 duplicate" in " ".join(cli("fit", "x.bam").split())
    found = json.loads(cli("fit", "x.bam", "--json", "--min-mapq", 10))
    assert found["left_out"]["records"]["low MAPQ"] == 2


def test_a_mapped_record_without_cigar_or_letters_is_skipped():
    path = write("x.sam", HEADER + record(cigar="*") + record(read="*") + record())
    assert sg.count_substitutions(path).left_out.records == {"no CIGAR": 1, "no SEQ": 1}


def test_a_file_with_nothing_usable_says_what_would_help():
    for flag, mapq, advice in (4, 0, "map the reads"), (0, 0, "--min-mapq 0"):
        assert advice in cli("fit", write("x.sam", record(flag=flag, mapq=mapq)), fails=True)


def test_a_wrong_reference_is_refused():
    def count(genome, *records):
        return sg.count_substitutions(sam_and_bam(*records)[1], reference={"g": genome})

    other = "ACCT" + GENOME[4:]
    for genome, tags, message in [
        (GENOME + "A", "MD:Z:6G1", "20 letters .*@SQ LN.* but 21"),
        (other, "MD:Z:6G1", r'record 1 \("r"\): the MD tag disagrees .* position 3'),
        (other, "cs:Z::6*gt:1", "the cs tag disagrees .* position 3"),
        (other, "NM:i:1", "NM tag is 1, but it has 2"),
    ]:
        with pytest.raises(sg.SeqgrainError, match=message):
            count(genome, record(tags=tags))
    masked = count("aNRt" + GENOME[4:], record())
    assert (masked.columns, masked.ambiguous_columns) == (6, 2)
    # Trimming leaves a tag that does not fit its CIGAR, and the reference then decides.
    assert count(GENOME, record(cigar="6M2S")).table.trace() == 6
    paf = write("x.paf", "r\t4\t0\t4\t+\tg\t21\t0\t4\t4\t4\t60\tcs:Z::4\n")
    with pytest.raises(sg.SeqgrainError, match="21 letters"):
        sg.count_substitutions(paf, reference={"g": GENOME})


def test_lambda_with_a_base_inserted_is_refused(data):
    genome = sg.read_sequences(data / "reads/sample_reference.fasta")
    for changed in genome[0][:24000] + "A" + genome[0][24000:], genome[0][1:] + "A":
        with pytest.raises(sg.SeqgrainError, match="the reference that was mapped to"):
            sg.fit_matrix(data / "reads/lambda.sam.gz", reference={genome.names[0]: changed})


def test_a_piped_reference_serves_every_file():
    paths = sam_and_bam(record(tags=""))
    found = cli("fit", *paths, "--reference", "-", "--json", input=f">g\n{GENOME}\n")
    assert json.loads(found)["columns"] == 16


def test_a_file_cut_between_blocks_is_refused():
    sam_and_bam(*[record()] * 50)
    tool("bgzip", "-k", "x.sam")
    for name in "x.bam", "x.sam.gz":
        cut = write("cut", Path(name).read_bytes()[:-28])
        for command in "fit", "kmers", "orient":
            assert "end-of-file block is missing" in cli(command, cut, fails=True)


def test_sam_and_bam_serve_as_reads():
    turned = record("b", 16).replace("\t*\tMD", "\tABCDEFGH\tMD")
    paired = [
        record("p", 77).replace("\t*\tMD:Z:6G1", "\tIIIIIIII"),
        turned.replace("b\t16", "p\t145"),
    ]
    for path in sam_and_bam(turned, record("b", 2048), record("b", 256), *paired):
        reads = sg.read_sequences(path)
        assert reads.left_out.records == {"secondary": 1, "supplementary": 1}
        reads.save("reads.fq")
        assert Path("reads.fq").read_text() == tool("samtools", "fastq", path)
        assert cli("kmers", path, "-k", 3) == cli("kmers", "reads.fq", "-k", 3)
        assert cli("orient", path) == cli("orient", "reads.fq")


def test_a_fastq_header_with_tags_is_not_sam():
    assert list(sg.read_sequences(write("x", "@r1\tMM:Z:C+m,1;\nACGT\n+\nIIII\n"))) == ["ACGT"]


def test_coordinates_survive_saving():
    text = "a\ns g 2 4 + 20 GTAC\ns r 7 3 - 12 G-AC\n\na\ns g 0 2 - 20 TT\ns x 1 1 + 5 .T\n"
    sg.read_alignments(write("in.maf", text)).save("out.maf")
    assert Path("out.maf").read_text() == "##maf version=1\n\n" + text
    first = sg.read_alignments("out.maf")[:1]
    assert first.locations == [(sg.Location(2, 6, "+", 20), sg.Location(7, 10, "-", 12))]
    assert first.on_query_strand().locations[0][1] == sg.Location(2, 5, "+", 12)
    first.save("out.axt")
    assert Path("out.axt").read_text() == "0 g 3 6 r 8 10 - 0\nGTAC\nG-AC\n\n"
    first.save("out.fa")
    assert sg.count_substitutions("out.fa") == sg.count_substitutions(first)


@pytest.mark.parametrize("flag", [0, 16])
def test_a_spliced_read_is_saved_as_its_exons(flag):
    spliced = record(flag=flag, position=2, cigar="2H1S3M5N4M", read="TCGTCAAT", tags="MD:Z:7")
    found = sg.read_alignments(write("x.sam", HEADER + spliced))
    assert found.left_out.counts == {"letters": {"clipped": 3, "intron": 5}}
    found.save("x.maf")
    exons, read = sg.read_alignments("x.maf"), "NNTCGTCAAT"
    sources = (reverse_complement(GENOME), reverse_complement(read)) if flag else (GENOME, read)
    assert len(exons) == 2
    for rows, locations in zip(exons, exons.locations, strict=True):
        assert [place.strand for place in locations] == ["-" if flag else "+", "+"]
        assert rows == tuple(
            text[p.start : p.end] for text, p in zip(sources, locations, strict=True)
        )


def pairwise_files(sam, genome):
    """MAF and AXT from SAM, written here from the specifications and not by seqgrain."""
    maf, axt = [], []
    for number, line in enumerate(tool("samtools", "view", "-F", 4, sam).splitlines()):
        name, flag, target, position, _, cigar, _, _, _, read = line.split("\t")[:10]
        start = at = int(position) - 1
        ops = [(int(length), op) for length, op in re.findall(r"(\d+)(.)", cigar)]
        clipped, rows, used = ops[0][0] * (ops[0][1] == "S"), ["", ""], 0
        for length, op in ops:
            if op != "S":
                rows[0] += "-" * length if op == "I" else genome[at : at + length]
                rows[1] += "-" * length if op == "D" else read[used : used + length]
            at, used = at + length * (op in "MD"), used + length * (op != "D")
        size, strand = len(rows[1].replace("-", "")), "-" if int(flag) & 16 else "+"
        maf.append(f"a\ns {target} {start} {at - start} + {len(genome)} {rows[0]}\n")
        maf.append(f"s {name} {clipped} {size} {strand} {len(read)} {rows[1].lower()}\n\n")
        axt.append(f"{number} {target} {start + 1} {at} {name} {clipped + 1} {clipped + size} ")
        axt.append(f"{strand} 0\n{rows[0]}\n{rows[1]}\n\n")
    return write("x.maf", "".join(maf)), write("x.axt", "".join(axt))


@pytest.mark.parametrize("count", [10, 300])
def test_one_mapping_gives_the_same_counts_in_every_format(count):
    random = np.random.default_rng(1)
    genome, reads = random_text(random, 30_000), []
    for start in random.integers(29_000, size=count):
        read = genome[start : start + 900]
        read = reverse_complement(read) if start % 2 else read
        # The only substitution is G to T on the read's own strand.
        read = "".join("T" if base == "G" and random.random() < 0.1 else base for base in read)
        reads.append(random_text(random, 30) + read[:300] + read[304:600] + "CAC" + read[600:])
    files = fasta("g.fa", [genome]), fasta("reads.fa", reads)
    sam = write("x.sam", tool("minimap2", "-a", "--MD", *files))
    tool("samtools", "view", "-b", "-o", "x.bam", sam)
    paf = write("x.paf", tool("minimap2", "-c", "--cs=long", *files))
    short = write("short.paf", tool("minimap2", "-c", "--cs", *files))
    with_cs = write("cs.sam", tool("minimap2", "-a", "--cs", *files))
    counts = sg.count_substitutions(sam)
    assert counts.alignments == count and counts.table[2, 3] > 20 * counts.table[1, 0]
    others = [sg.count_substitutions(path) for path in ("x.bam", paf, with_cs)]
    others += [sg.count_substitutions(path, reference="g.fa") for path in (sam, short)]
    assert all(other.left_out == counts.left_out for other in others)
    others += map(sg.count_substitutions, pairwise_files(sam, genome))
    for name in "ours.maf", "ours.axt", "ours.fa", "ours.sto":
        sg.read_alignments(paf).save(name)
        others.append(sg.count_substitutions(name))
    for other in others:
        assert other == counts and (other.unit_tables == counts.unit_tables).all()


def test_a_split_read_keeps_its_pieces_and_mates_keep_both():
    random = np.random.default_rng(2)
    genome = random_text(random, 20_000)
    contig = genome[15_000:17_000] + genome[:3000] + reverse_complement(genome[9000:12_000])
    files = fasta("g.fa", [genome]), fasta("c.fa", [contig])
    for options in ["-a", "--MD"], ["-c", "--cs=long"]:
        counts = sg.count_substitutions(write("x", tool("minimap2", *options, *files)))
        assert counts.alignments == 3 and counts.columns == pytest.approx(8000, abs=20)
        assert "clipped" not in str(counts.left_out)
    mate = "r\t4\t0\t4\t+\tg\t20\t0\t4\t4\t4\t60\ttp:A:P\tcs:Z:=ACGT\n"
    assert len(sg.read_alignments(write("x.paf", 2 * mate))) == 2


def test_the_samples_of_faults(data):
    faults = data / "faults"
    pieces = sg.count_substitutions(faults / "genome_pieces.paf.gz")
    assert (pieces.alignments, pieces.columns) == (24, 240_151)
    assert sg.count_substitutions(faults / "mates.paf.gz").alignments == 200
    table = sg.fit_matrix(faults / "g_to_t.maf.gz", symmetry="asymmetric").counts.table
    # Counted from the file's rows: 864 + 740 and 32 + 2 on the two strands.
    assert (table[2, 3], table[1, 0]) == (1604, 34)
    assert "end-of-file block" in cli("fit", faults / "cut.bam", fails=True)
    assert cli("orient", faults / "unaligned.bam").startswith("@")


def test_the_zebrafish_table_is_on_the_querys_strand(data):
    assert sg.count_substitutions(data / "dna_aligned/danRer10.hg38.net.axt").table.tolist() == [
        [29481, 2890, 5430, 4574],
        [2966, 14625, 1937, 5999],
        [5660, 1705, 14337, 2933],
        [4329, 5122, 2997, 29002],
    ]


def test_two_whole_genomes_are_used_in_full(data):
    names = "H_pylori_G27.fa.gz", "H_pylori_SJM180_contigs.fa.gz"
    genomes = [data / "dna_unaligned" / name for name in names]
    text = tool("minimap2", "-cx", "asm20", "--cs=long", *genomes)
    lines = [line.split("\t") for line in text.splitlines() if "tp:A:S" not in line]
    found = json.loads(cli("fit", write("x.paf.gz", gzip.compress(text.encode(), 1)), "--json"))
    used = found["columns"] + sum(found["left_out"]["columns"].values())
    placed = [int(line[10]) for line in lines if line[11] != "0"]
    assert found["alignments"] == len(placed) and used == pytest.approx(sum(placed), abs=20)
    assert used > 0.995 * sum(int(line[10]) for line in lines)
    assert found["left_out"]["records"]["low MAPQ"] == len(lines) - len(placed)
