# Two P300 cards in a square, with the links that ttsim's bh_x4 has.
arch: {0: blackhole, 1: blackhole, 2: blackhole, 3: blackhole}
chips: {}
chip_unique_ids: {0: 1, 1: 2, 2: 3, 3: 4}
ethernet_connections:
  - [{chip: 0, chan: 2}, {chip: 3, chan: 5}]
  - [{chip: 0, chan: 4}, {chip: 3, chan: 4}]
  - [{chip: 0, chan: 8}, {chip: 1, chan: 3}]
  - [{chip: 0, chan: 9}, {chip: 1, chan: 2}]
  - [{chip: 1, chan: 4}, {chip: 2, chan: 4}]
  - [{chip: 1, chan: 5}, {chip: 2, chan: 2}]
  - [{chip: 2, chan: 8}, {chip: 3, chan: 3}]
  - [{chip: 2, chan: 9}, {chip: 3, chan: 2}]
ethernet_connections_to_remote_devices: []
chips_with_mmio: [0: 0, 1: 1, 2: 2, 3: 3]
harvesting:
  0: {noc_translation: true, harvest_mask: 8320, dram_harvesting_mask: 0, eth_harvesting_mask: 288, pcie_harvesting_mask: 1, l2cpu_harvesting_mask: 0}
  1: {noc_translation: true, harvest_mask: 8320, dram_harvesting_mask: 0, eth_harvesting_mask: 288, pcie_harvesting_mask: 2, l2cpu_harvesting_mask: 0}
  2: {noc_translation: true, harvest_mask: 8320, dram_harvesting_mask: 0, eth_harvesting_mask: 288, pcie_harvesting_mask: 1, l2cpu_harvesting_mask: 0}
  3: {noc_translation: true, harvest_mask: 8320, dram_harvesting_mask: 0, eth_harvesting_mask: 288, pcie_harvesting_mask: 2, l2cpu_harvesting_mask: 0}
boards:
  - [{board_id: 4672924418049}, {board_type: p300}, {chips: [0, 1]}]
  - [{board_id: 4672924418050}, {board_type: p300}, {chips: [2, 3]}]
asic_locations: {0: 1, 1: 0, 2: 1, 3: 0}
