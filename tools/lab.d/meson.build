lab_send = executable('lab-send', 'send.c', dependencies: forward_packets_dep)
