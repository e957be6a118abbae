#include "tuner/process/channel.h"

#include <errno.h>
#include <sys/socket.h>

struct heading {
  uint64_t message, bytes;
};

union file_room {
  char bytes[CMSG_SPACE(sizeof(int))];
  struct cmsghdr aligned;
};

static latune_status gone(void) {
  return FAIL(LATUNE_ERROR_DEVICE, "the connection to the worker has closed");
}

/* Moves all of `bytes`. The file, if `file` points to one, goes or comes with the first of them. */
static latune_status transfer(int channel, bool sending, void *data, size_t bytes, int *file) {
  union file_room room = {0};
  struct iovec part = {data, bytes};
  while (part.iov_len) {
    struct msghdr message = {.msg_iov = &part, .msg_iovlen = 1};
    if (file) message.msg_control = &room, message.msg_controllen = sizeof room;
    if (file && sending) {
      room.aligned = (struct cmsghdr){
          .cmsg_len = CMSG_LEN(sizeof *file), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
      memcpy(CMSG_DATA(&room.aligned), file, sizeof *file);
    }
    const ssize_t moved = sending ? sendmsg(channel, &message, MSG_NOSIGNAL)
                                  : recvmsg(channel, &message, MSG_CMSG_CLOEXEC);
    if (moved < 0 && errno == EINTR) continue;
    if (moved <= 0) return gone();
    if (file && !sending && message.msg_controllen)
      memcpy(file, CMSG_DATA(&room.aligned), sizeof *file);
    part = (struct iovec){(char *)part.iov_base + moved, part.iov_len - (size_t)moved};
    file = NULL;
  }
  return LATUNE_OK;
}

latune_status channel_send(int channel, enum message message, struct packet *packet, int file) {
  latune_status status;
  struct heading heading = {message, packet->bytes};
  CHECK(packet_status(packet));
  CHECK(transfer(channel, true, &heading, sizeof heading, file >= 0 ? &file : NULL));
  CHECK(transfer(channel, true, packet->data, packet->bytes, NULL));
done:
  packet_free(packet);
  return status;
}

latune_status channel_receive(int channel, enum message *message, struct packet *packet,
                              int *file) {
  struct heading heading = {0};
  *packet = (struct packet){.reading = true};
  if (file) *file = -1;
  TRY(transfer(channel, false, &heading, sizeof heading, file));
  if (heading.message > MESSAGE_REPLY) return gone(); /* a candidate has written to the socket */
  *message = (enum message)heading.message;
  TRY(ALLOCATED(packet->data = malloc(MAX(heading.bytes, 1))));
  packet->bytes = heading.bytes;
  return transfer(channel, false, packet->data, packet->bytes, NULL);
}

void packet_outcome(struct packet *packet, latune_status *status) {
  char *text = !packet->reading && *status != LATUNE_OK ? (char *)error_message() : NULL;
  PACKET_VALUE(packet, *status);
  packet_text(packet, &text);
  if (!packet->reading) return;
  if (text) error_format("%s", text);
  if (packet->failed) *status = packet_status(packet);
  free(text);
}
