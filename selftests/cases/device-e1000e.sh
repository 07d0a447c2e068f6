# SPDX-License-Identifier: GPL-2.0
# shellcheck shell=bash
# A ping between two e1000e cards is traced. Each packet is seen as it is sent, with its length, and
# as it arrives, in the softirq that follows the card's interrupt.
# needs: e1000e btf
# kernels: newest 6.12
# devices: e1000e
# append: ipv6.disable=1
# extended: yes
. "$(dirname "$0")/../harness/lib.sh"

# entries CONDITION: prints how many entry events meet that jq condition.
entries() {
	jq -s "[.[] | select(.type == \"entry\" and ($1))] | length" json
}

load_e1000e
load_kftrace
# With their headers, these packets have 1,042 bytes, which tells them apart from ARP packets.
kftrace record --graph --stack -l 'e1000_xmit_frame,e1000e_poll,e1000_intr_msi*' \
	--arg 'dev_hard_start_xmit:first->len' --arg 'icmp_rcv:skb->len' -- \
	ping -q -c 5 -i 0.2 -s 1000 192.0.2.2 >pinged
assert_match "$(<pinged)" '5 packets transmitted, 5 (packets )?received'
kftrace report --json >json
assert_no_match "$(<json)" '"type":"lost"|"stack_cut"'

assert_eq "$(entries '.func == "dev_hard_start_xmit" and .args["first->len"] == 1042')" 10 sent
assert_eq "$(entries '.func == "e1000_xmit_frame" and .module == "e1000e" and .depth > 0 and
		      any(.stack[]; .func == "icmp_rcv")')" 5 replies
assert_eq "$(entries '.func == "icmp_rcv" and .args["skb->len"] == 1008 and .level == 1 and
		      any(.stack[]; .func == "e1000e_poll")')" 10 received
assert_ge "$(entries '(.func | startswith("e1000_intr_msi")) and .level == 2')" 10 interrupts
