//! Python's sets, orders and formats in xacro. The expected texts are what the evaluator of ROS's xacro 2.2.0 gives.

use super::*;

fn evaluate(expression: &str) -> Result<String, Error> {
    let properties = "<xacro:property name='a' value='2'/><xacro:property name='side' value='left'/>";
    try_robot(&format!("{properties}<link name=\"${{{expression}}}\"/>")).map(|mut robot| robot.links.remove(0).name)
}

#[track_caller]
fn assert_gives(cases: &[(&str, &str)]) {
    for (expression, text) in cases {
        assert_eq!(evaluate(expression).unwrap(), text.trim(), "{expression}");
    }
}

#[test]
fn sets_combine_and_compare() {
    assert_gives(&[
        (
            "len(python.set(['a', 'b', 'c']) - python.set(['b'])), 'a' in python.set('ab'), bool(python.set())",
            "(2, True, False)",
        ),
        ("{3, 1, 2} | {0}, {3, 1, 2} & {2, 3, 7}, {3, 1, 2} ^ {2, 3, 7}", "({0, 1, 2, 3}, {2, 3}, {1, 7})"),
        (
            "python.set(), python.frozenset([1]), {1, 1.0, True}, {x % 2 for x in [1, 2, 3]}",
            "(set(), frozenset({1}), {1}, {0, 1})",
        ),
        ("{1} < {1, 2}, {1} >= {1}, {1} < {2}, {1} > {2}, {1, 2} == {2, 1}", "(True, True, False, False, True)"),
        ("{1}.union([2], [3]), {1, 2, 3}.difference([2], [3]), {1, 2}.intersection([2, 5])", "({1, 2, 3}, {1}, {2})"),
        ("{1}.issubset([1, 2]), {1}.issuperset([1, 2]), {1}.isdisjoint([2])", "(True, False, True)"),
        ("(lambda s: [s.add(4), s.discard(9), s.remove(1), s.update([5], s), s.pop(), s][-2:])({1, 2})", "[2, {4, 5}]"),
        ("{}, {'a': 1, 'b': {2}}, {x: x * x for x in [1, 2]}", "({}, {'a': 1, 'b': {2}}, {1: 1, 2: 4})"),
        ("1 | 2 ^ 3 & 6, True & False, 1 + 2 & 2, 1 | 2 == 3", "(1, False, 2, True)"),
    ]);
}

#[test]
fn items_are_ordered_by_their_keys() {
    assert_gives(&[
        ("python.sorted([3, 1, 2], reverse=True)", "[3, 2, 1]"),
        ("python.sorted(['bb', 'a', 'cc', 'd'], key=len, reverse=True)", "['bb', 'cc', 'a', 'd']"),
        ("python.sorted([(1, 'b'), (2, 'a')], key=lambda pair: pair[1])", "[(2, 'a'), (1, 'b')]"),
        ("min(['bb', 'a', 'c'], key=len), max('bb', 'a', 'cc', key=len), max([], default=4)", "('a', 'bb', 4)"),
        ("(lambda x: [x.sort(key=lambda v: -v), x][1])([1, 3, 2])", "[3, 2, 1]"),
    ]);
}

#[test]
fn strings_are_formatted() {
    assert_gives(&[
        ("f'x{a}{side}{{{a + 1:03d}}}{side!r}{a=}{a != 2}'", "x2left{003}'left'a=2False"),
        ("f'{pi:{a + 6}.{a}f}|{side:*^9}|{side:.2}|{side:5}|{a:5}|{[1, 2][1]}'", "    3.14|**left***|le|left |    2|2"),
        (
            "f'{-0.5:08.2f}|{1234.5678:.2E}|{1e-5:g}|{99.99:.3g}|{100.0:.3}|{2.0:.3}|{0.25:+.1%}|{255:x}'",
            "-0000.50|1.23E+03|1e-05|100|1e+02|2.0|+25.0%|ff",
        ),
        ("'{}_{:02d}{{}}'.format(side, a), '{1}{0!r}{k:>3}'.format(side, a, k='x')", "('left_02{}', \"2'left'  x\")"),
    ]);
}

#[test]
fn numbers_divide_and_have_bases() {
    assert_gives(&[
        ("python.divmod(7, 2), python.divmod(-7, 2), python.divmod(7.5, -2)", "((3, 1), (-4, 1), (-4.0, -0.5))"),
        ("0x1F + 0o17 + 0b11 + 1_000, 0x1e+1", "(1049, 31)"),
    ]);
}

#[test]
fn yaml_has_the_numbers_of_pyyaml() {
    let folder = tempfile::tempdir().unwrap();
    let path = write(
        folder.path(),
        "a.yaml",
        "[010, -010, +0x1F, 0xff_ff, 0b101, 1_000, 08, 0o10, 00, 1:30, -1:02:03, 1:30.5, 0:30, 1:60, 1_0.5, 010.5, 0x, '010']",
    );
    let expression = format!("xacro.load_yaml('{}')", path.display().to_string().replace('\\', "/"));
    assert_gives(&[(
        &expression,
        "[8, -8, 31, 65535, 5, 1000, '08', '0o10', 0, 90, -3723, 90.5, '0:30', '1:60', 10.5, 10.5, '0x', '010']",
    )]);
}

#[test]
fn what_python_refuses_is_an_error() {
    for (expression, words) in [
        ("{1}.remove(2)", "2 is not in the set"),
        ("python.frozenset([1]).add(2)", "no method add"),
        ("{[1]}", "cannot be a key"),
        ("{1}[0]", "no order"),
        ("{1} | [2]", "two sets or two integers"),
        ("{1: 2, 3}", "either pairs or single items"),
        ("python.divmod(1, 0)", "divides by zero"),
        ("python.sorted([1], keys=len)", "no keyword `keys`"),
        ("min([])", "at least one value"),
        ("f'{a'", "never closed"),
        ("f'a}'", "closes nothing"),
        ("f'{a:{a:{a}}}'", "nested too deeply"),
        ("f'{side:d}'", "does not suit 'left'"),
        ("'{b}'.format(a)", "no value for the field {b}"),
    ] {
        assert_mentions(&evaluate(expression).unwrap_err().to_string(), &["r.urdf:1", words]);
    }
}

#[test]
fn the_limits_hold_for_sets_orders_and_formats() {
    for (expression, words) in [
        ("f'{a:99999999999999999999999}'", "items in one value"),
        ("f'{a:600000}{a:600000}'", "items in one value"),
        ("('{0:9999}' * 9999).format(a)", "items in one value"),
        ("f'{pi:.256f}'", "255 digits"),
        (&format!("f'{}'", "{a}".repeat(2000)), "2001 tokens"),
        ("python.set(range(600000)) | python.set(range(600000, 1200000))", "items in one value"),
        ("(lambda s: [len(s | s) for i in range(99999)])(python.set(range(9999)))", "units of work"),
        ("(lambda x: sorted(range(99999), key=lambda i: x))('a' * 99999)", "units of work"),
        ("(lambda x: ('{0!s:.0}' * 99999).format(x))(range(99999))", "units of work"),
        ("(lambda f: f(f))(lambda f: min([f], key=f))", "nested calls"),
    ] {
        assert_mentions(&evaluate(expression).unwrap_err().to_string(), &[words]);
    }
}
