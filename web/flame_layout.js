// Where the boxes of a flame graph lie. A node is a row of the tree; `root` stands above them all.

const NO_NODE = -1;
const NARROWEST_BOX = 1.5; // in pixels

/** @typedef {{node: number, level: number, x: number, width: number}} Box */

class FlameLayout {
    /**
     * @param {Tree} tree
     * @param {number} trunk how many leading rows the first stands for; 0 to fold none
     */
    constructor(tree, trunk) {
        this.tree = tree;
        this.root = tree.id.length;
        this.trunk = trunk;
        const links = () => new Int32Array(this.root + 1).fill(NO_NODE);
        this.parent = links();
        this.firstChild = links();
        this.next = links();
        this.childrenTotal = new Float64Array(this.root + 1);
        const lastChild = links();
        const path = [this.root];
        for (let node = 0; node < this.root; node++) {
            const depth = tree.depth[node];
            path[depth + 1] = node < this.trunk ? 0 : node;
            if (node > 0 && node < this.trunk) continue;
            const parent = path[depth];
            this.parent[node] = parent;
            if (lastChild[parent] === NO_NODE) this.firstChild[parent] = node;
            else this.next[lastChild[parent]] = node;
            lastChild[parent] = node;
            this.childrenTotal[parent] += this.weight(node);
        }
    }

    /** @param {number} node */
    weight(node) {
        return Math.max(0, this.tree.total[node] ?? 0);
    }

    /** @param {number | null} node */
    has(node) {
        return node !== null && node < this.root && this.parent[node] !== NO_NODE;
    }

    /** @param {number} node */
    isTrunk(node) {
        return node === 0 && this.trunk > 0;
    }

    /**
     * From the root down to the node.
     * @param {number} node
     */
    pathTo(node) {
        const path = [];
        for (let step = node; step !== NO_NODE; step = this.parent[step]) path.push(step);
        return path.reverse();
    }

    /**
     * The boxes of `top` and below, level by level from left to right. Runs of nodes too narrow
     * to see become one box of NO_NODE, so the work depends on the screen more than on the tree.
     * @param {number} top
     * @param {number} width
     * @param {number} mostLevels
     */
    levels(top, width, mostLevels) {
        /** @type {Box[][]} */
        const levels = [];
        let boxes = [{ node: top, level: 0, x: 0, width }];
        while (boxes.length && levels.length < mostLevels) {
            levels.push(boxes);
            boxes = boxes.flatMap((box) => (box.node === NO_NODE ? [] : this.childBoxes(box)));
        }
        return { levels, cut: boxes.length > 0 };
    }

    /** @param {Box} box */
    childBoxes({ node, level, x, width }) {
        // The largest values over ranks can add up to more than their parent's.
        const scale = width / (Math.max(this.weight(node), this.childrenTotal[node]) || 1);
        /** @type {Box[]} */
        const boxes = [];
        let left = x;
        for (let child = this.firstChild[node]; child !== NO_NODE; child = this.next[child]) {
            const size = this.weight(child) * scale;
            const last = boxes[boxes.length - 1];
            const shown = size >= NARROWEST_BOX ? child : NO_NODE;
            if (shown === NO_NODE && last?.node === NO_NODE) last.width += size;
            else boxes.push({ node: shown, level: level + 1, x: left, width: size });
            left += size;
        }
        return boxes;
    }
}

/**
 * The cost of the stacks that hold a match, each counted once.
 * @param {Tree} tree top-down
 * @param {Set<number>} ids
 */
function matchedCost(tree, ids) {
    let cost = 0;
    let matchDepth = Infinity;
    tree.id.forEach((id, row) => {
        if (tree.depth[row] > matchDepth) return;
        matchDepth = ids.has(id) ? tree.depth[row] : Infinity;
        if (ids.has(id)) cost += tree.total[row] ?? 0;
    });
    return cost;
}
