from hashlib import sha256
from random import Random

from domain.evidence.tree import Tree, is_included, siblings, subtrees

HASHES = [Random(n).randbytes(32) for n in range(70)]


def root_by_the_rfc(leaves):
    if len(leaves) < 2:
        return sha256(b"\0" + leaves[0] if leaves else b"").digest()
    half = max(2**n for n in range(8) if 2**n < len(leaves))
    return sha256(b"\1" + root_by_the_rfc(leaves[:half]) + root_by_the_rfc(leaves[half:])).digest()


def test_a_tree_has_the_root_of_rfc_9162_however_it_grew():
    random = Random(1)
    for size in range(len(HASHES)):
        tree, (first, second) = Tree(), sorted(random.choices(range(size + 1), k=2))
        completed = tree.grow(HASHES[:first], min_height=2)
        for step in subtrees(first, second):
            tree.graft(root_by_the_rfc(HASHES[step.start : step.end]), step.height)
        completed |= tree.grow(HASHES[second:size], min_height=2)
        assert tree.root == root_by_the_rfc(HASHES[:size])
        assert all(digest == root_by_the_rfc(HASHES[one.start : one.end]) for one, digest in completed.items())


def test_a_proof_holds_for_its_own_leaf_and_place_alone():
    for size in range(1, 34):
        root = root_by_the_rfc(HASHES[:size])
        for index in range(size):
            proof = [root_by_the_rfc(HASHES[leaves.start : leaves.stop]) for leaves in siblings(index, size)]
            assert [at for at in range(-1, size + 1) if is_included(HASHES[index], at, proof, size, root)] == [index]
            assert not is_included(HASHES[-1], index, proof, size, root)
