lab_send = executable('lab-send', 'send.c', dependencies: forward_packets_dep)
lab_probe = executable('lab-probe', 'probe.c', dependencies: forward_packets_dep)
