import numpy as np
import pytest

from kernelalgebra.cli.data import read_points
from kernelalgebra.errors import DataError

TABLE = [[1234.5, -2], [0.25, 4]]


def read(tmp_path, content):
    path = tmp_path / "points.csv"
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return read_points(path).tolist()


@pytest.mark.parametrize(
    "content",
    [
        "1234.5,-2\n0.25,4",
        "\ufeff1234.5,-2\r\n0.25,4\r\n",
        "a,b\r1234.5,-2\r.25,4\r",
        "Survey of 2024\n\nheight,weight\n1.2345e3, -2\n\n0.25, +4\n",
        ",Survey,,\n,,,\n,a,b,\n,1234.5,-2,\n,0.25,4,\n,,,\n",
        "Größe;Maß\n1.234,5;-2\n0,25;4\n".encode("cp1252"),
        "sep=;\n1234,5;−2\n0,25;4\n",
        "a\tb\r\n1234.5\t-2\r\n0.25\t4\r\n".encode("utf-16"),
        '"a, in m","b"\n"1,234.5","-2"\n"0.25","4"\n',
        "# made by a script\n 1234.50  -2.00\n    0.25   4.00\n",
        ",a,b\n0,1234.5,-2\n1,0.25,4\n",
        ",0,1\n0,1234.5,-2\n1,0.25,4\n",
        "0,1\n1234.5,-2.0\n0.25,4.0\n",
    ],
)
def test_ways_to_save_one_table(tmp_path, content):
    assert read(tmp_path, content) == TABLE


def test_a_minus_sign_is_no_separator(tmp_path):
    assert read(tmp_path, "-9.75e-02\n-1.5e-01\n") == [[-0.0975], [-0.15]]


def test_a_first_row_of_small_whole_numbers_is_data(tmp_path):
    assert read(tmp_path, "0,1\n1,0\n") == [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("1,2\n3,4,5\n6,7,8\n", "line 1 has 2 value"),
        ("1,2x\n3,4\n", "line 1, column 2 is '2x'"),
        ("about 1.5\n2.5\n3.5\n", "line 1"),
        ("time\nabout 1.5\n2.5\n3.5\n", "line 2"),
        ("time\n１．５\n2.5\n3.5\n", "line 2"),
        ("a,b\nNA,NA\n3,4\n", "line 2, column 1 is 'NA'"),
        ("a,b\n1,2\n,4\n", "line 3, column 1 is ''"),
        ("a;b\n1,234;2\n3;4\n", "may mean 1234 or 1.234"),
        ("height\n1,25\n3,5\n", "line 2 is '1,25', which may be one number or several"),
        ("1,25\n3,05\n", "one number or several"),
        ("a,b,c\n1,2,\n3,4,\n", "the column 'c' has no values"),
        ("a,b\n", "no row of numbers"),
        ("", "found no"),
        (b"PK\x03\x04\x00\x00\x08\x00\xff\x13", "save it as CSV"),
    ],
)
def test_what_is_wrong_is_named(tmp_path, content, message):
    with pytest.raises(DataError, match=f"points.csv: .*{message}"):
        read(tmp_path, content)


def test_npy_files_keep_their_precision_and_are_never_unpickled(tmp_path):
    path = tmp_path / "points.npy"
    np.save(path, np.float32([1, 2]))
    assert read_points(path).dtype == np.float32
    assert read_points(path).tolist() == [[1], [2]]
    np.save(path, np.array([{}]))
    with pytest.raises(DataError, match="cannot read an array of numbers"):
        read_points(path)
