"""Figures from Hodge, Lees and Austin, "A High Performance k-NN Approach Using Binary Neural Networks"."""

MARGINS = (1, 2, 4, 6, 8, 10)

# Tables 4 and 5. By bin count: the recall (%) of 3-Bits Set, then of the Integer Pyramid at each margin.
RECALL: dict[str, dict[int, tuple[float, ...]]] = {
    "REAL": {
        5: (61.3, 44.8, 59.8, 74.4, 81.4, 86.2, 88.8),
        10: (23.5, 61.8, 80.6, 93.8, 97.6, 99.0, 99.5),
        15: (18.0, 57.5, 79.1, 93.3, 97.5, 98.9, 99.5),
        20: (12.7, 59.9, 81.0, 95.3, 98.5, 99.5, 99.9),
        25: (9.5, 56.8, 79.1, 93.8, 97.9, 99.3, 99.7),
        30: (7.3, 57.8, 80.1, 94.7, 98.4, 99.5, 99.8),
        50: (4.0, 55.7, 78.7, 94.2, 98.2, 99.4, 99.8),
        75: (4.2, 63.1, 79.2, 93.4, 97.8, 99.3, 99.8),
        100: (2.2, 53.9, 77.1, 93.3, 97.9, 99.3, 99.7),
        1000: (1.4, 52.1, 75.1, 92.4, 97.3, 99.0, 99.7),
    },
    "letter": {
        5: (98.1, 60.2, 76.2, 88.1, 92.9, 94.9, 96.3),
        10: (87.5, 69.5, 87.8, 96.4, 98.3, 98.9, 99.1),
        15: (85.4, 83.2, 97.4, 99.0, 99.2, 99.2, 99.2),
    },
}

# Section 5.2. By bin count: the mean candidates of 3-Bits Set, and of the pyramid at margin 6.
THREE_BITS_CANDIDATES = {"REAL": {5: 4203}, "letter": {5: 6644}}
PYRAMID_CANDIDATES = {
    "REAL": {10: 794, 15: 814, 20: 733, 25: 756, 30: 706, 50: 696, 75: 701, 100: 684, 1000: 677},
    "letter": {10: 680, 15: 675},
}

# Table 3. By bin count: the CMM's kilobytes.
KILOBYTES = {
    "REAL": {5: 11227, 10: 11271, 15: 11308, 20: 11217, 25: 11333, 30: 11234, 50: 11556, 75: 11420,
             100: 11642, 1000: 16072},
    "letter": {5: 1284, 10: 1296, 15: 1320},
}

# Table 6, at 20 bins and margin 10. By rows: kilobytes, recall (%), and seconds to train, for 200 pyramid
# queries, and for 200 scans.
SCALING = {
    400_000: (22543, 99.7, 106, 34.9, 60.6),
    800_000: (44909, 99.8, 236, 72.7, 213.0),
    1_200_000: (67274, 99.8, 389, 111.1, 319.3),
    1_600_000: (89638, 99.8, 561, 152.8, 425.4),
    2_000_000: (112146, 99.9, 757, 193.7, 531.3),
}
