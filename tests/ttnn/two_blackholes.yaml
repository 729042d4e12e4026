# A P300, with the links that ttsim's bh_x2 has.
arch: {0: blackhole, 1: blackhole}
chips: {}
chip_unique_ids: {0: 1, 1: 2}
ethernet_connections:
  - [{chip: 0, chan: 2}, {chip: 1, chan: 9}]
  - [{chip: 0, chan: 3}, {chip: 1, chan: 8}]
ethernet_connections_to_remote_devices: []
chips_with_mmio: [0: 0, 1: 1]
harvesting:
  0: {noc_translation: true, harvest_mask: 8320, dram_harvesting_mask: 0, eth_harvesting_mask: 288, pcie_harvesting_mask: 2, l2cpu_harvesting_mask: 0}
  1: {noc_translation: true, harvest_mask: 272, dram_harvesting_mask: 0, eth_harvesting_mask: 288, pcie_harvesting_mask: 1, l2cpu_harvesting_mask: 0}
boards:
  - [{board_id: 4672924418049}, {board_type: p300}, {chips: [0, 1]}]
asic_locations: {0: 0, 1: 1}
