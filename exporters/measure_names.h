#pragma once

#include <array>
#include <string_view>

#include "model/measure.h"

namespace rdmawatch {

struct MeasureName {
  Measure measure;
  std::string_view name;  // its key in JSON; its metric is rdmawatch_port_<name>_total
  std::string_view help;
};

inline constexpr std::array<MeasureName, kMeasureCount> kMeasureNames{{
    {Measure::ReceivedBytes, "received_bytes", "Bytes received."},
    {Measure::TransmittedBytes, "transmitted_bytes", "Bytes sent."},
    {Measure::ReceivedPackets, "received_packets", "Packets received."},
    {Measure::TransmittedPackets, "transmitted_packets", "Packets sent."},
    {Measure::MulticastReceivedPackets, "multicast_received_packets", "Multicast packets received."},
    {Measure::MulticastTransmittedPackets, "multicast_transmitted_packets", "Multicast packets sent."},
    {Measure::AckTimeouts, "ack_timeouts", "ACK timer expiries, the heartbeat's included."},
    {Measure::RetriesExceeded, "retries_exceeded", "Requests that ran out of transport retries."},
    {Measure::SequenceNaksReceived, "sequence_naks_received", "NAKs for a packet that a peer missed."},
    {Measure::OutOfSequence, "out_of_sequence_packets", "Packets that arrived out of order."},
    {Measure::ImpliedNaks, "implied_naks", "Responses that showed an earlier one to be lost."},
    {Measure::DuplicateRequests, "duplicate_requests", "Requests that arrived a second time."},
    {Measure::AdaptiveRetransmissions, "adaptive_retransmissions", "Adaptive retransmissions on RoCE."},
    {Measure::RnrNaksReceived, "rnr_naks_received", "Receiver-not-ready NAKs from peers."},
    {Measure::OutOfBuffer, "out_of_buffer_drops", "Packets dropped for want of a posted receive."},
    {Measure::RnrRetriesExceeded, "rnr_retries_exceeded", "Requests that ran out of RNR retries."},
    {Measure::RemoteAccessErrors, "remote_access_errors", "Requests that broke a memory region's rights."},
    {Measure::CnpsSent, "cnps_sent", "Congestion notifications sent."},
    {Measure::CnpsReceived, "cnps_received", "Congestion notifications received."},
    {Measure::EcnMarkedPackets, "ecn_marked_packets", "Packets that arrived with an ECN mark."},
    {Measure::IcrcErrors, "icrc_errors", "Packets with a wrong end-to-end checksum."},
    {Measure::SymbolErrors, "symbol_errors", "Minor physical errors on a lane."},
    {Measure::ReceiveErrors, "receive_errors", "Damaged packets received."},
    {Measure::CrcErrors, "crc_errors", "Ethernet frames with a wrong checksum."},
    {Measure::LinkIntegrityErrors, "link_integrity_errors", "Times physical errors passed the link's limit."},
    {Measure::BufferOverruns, "buffer_overruns", "Overruns of the input buffer."},
    {Measure::LinkRecoveries, "link_recoveries", "Times the link retrained and stayed up."},
    {Measure::LinkDowns, "link_downs", "Times the link dropped."},
    {Measure::TransmitDiscards, "transmit_discards", "Outgoing packets discarded."},
    {Measure::ReceiveDiscards, "receive_discards", "Incoming packets discarded."},
    {Measure::ConstraintErrors, "constraint_errors", "Packets dropped by a partition or raw-packet filter."},
    {Measure::TransmitWaitTicks, "transmit_wait_ticks", "Device ticks with data queued and none sent."},
    {Measure::PauseFramesReceived, "pause_frames_received", "Pause frames received."},
    {Measure::PauseFramesSent, "pause_frames_sent", "Pause frames sent."},
}};
static_assert(!kMeasureNames.back().name.empty(), "every Measure needs a name");

}  // namespace rdmawatch
