"""`selftest` with real daemons on loopback. Trees are no hardware, so nothing may be confirmed."""

import json

from test_members import ONE, THREE, TWO, Fleet


def test_on_trees_nothing_is_tried_and_only_another_member_that_answers_will_do(new_daemon, tmp_path):
    fleet = Fleet(new_daemon, tmp_path)
    first, _ = (fleet.start(address, peers=[ONE, TWO, THREE]) for address in (ONE, TWO))
    first.wait_until(lambda: first.peers().get(TWO) == "answering", "its peer")

    result = first.command("selftest", TWO, "--json")
    assert result.returncode == 3, result.stderr
    report = json.loads(result.stdout)
    assert {check["outcome"] for each in report["assumptions"] for check in each["checks"]} == {"not_tried"}
    assert [(node["node"], node["ports"][0]["driver"]) for node in report["nodes"]] == [
        (ONE, "mlx5_core"), (TWO, "mlx5_core")]
    text = first.command("selftest", TWO).stdout
    assert f"firmware {report['nodes'][1]['ports'][0]['firmware']}, InfiniBand" in text
    assert text.endswith("no port could be loaded\n")
    assert fleet.key_file.read_text() not in text + result.stdout

    for words, cause in (([], "PEER is required"), ([ONE], "other than this one"),
                         (["127.0.0.[2-3]"], "give one node"), (["stranger"], "not among this node's peers"),
                         ([THREE], f"{THREE} cannot take part")):
        refused = first.command("selftest", *words)
        assert (refused.returncode, refused.stdout) == (3, "")
        assert cause in refused.stderr

    fleet.ports[1].down()
    fleet.daemons[1].wait_for_finding("port_down")
    refused = first.command("selftest", TWO)
    assert refused.returncode == 3 and f"{TWO} cannot take part: mlx5_0/1 is not active" in refused.stderr


def test_it_needs_a_daemon_and_the_key(node):
    assert "needs the daemon" in node.command("selftest", "node2").stderr
    refused = node.start().command("selftest", "node2")
    assert refused.returncode == 3 and "needs the mesh key" in refused.stderr
