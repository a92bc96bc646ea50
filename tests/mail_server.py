"""A real SMTP server on loopback. The fixtures `mail_server` and `smtp` give one."""

from email import message_from_bytes, policy

from aiosmtpd.controller import Controller

from tests.processes import free_port


class MailServer:
    def __init__(self):
        self.port, self.controller = free_port(), None
        self.url = f"smtp://127.0.0.1:{self.port}"
        self.messages = []
        """What it has accepted, as `email.message.EmailMessage`."""
        self.refusals = {}
        """Its answer for an address, such as "550 No such user"."""
        self.hangs_up = False
        """Whether it takes a message, and drops the connection before it says so."""

    def start(self):
        self.controller = Controller(self, "127.0.0.1", self.port, server_hostname="lab", ready_timeout=60)
        self.controller.start()

    def stop(self):
        if self.controller:
            self.controller.stop()
        self.controller = None

    @property
    def recipients(self):
        return [message["To"] for message in self.messages]

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address not in self.refusals:
            envelope.rcpt_tos.append(address)
        return self.refusals.get(address, "250 OK")

    async def handle_DATA(self, server, session, envelope):
        self.messages.append(message_from_bytes(envelope.content, policy=policy.default))
        if self.hangs_up:
            server.transport.abort()
        return "250 OK"
