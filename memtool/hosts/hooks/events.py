"""Each host's names for the three moments, and the time limits of a hook."""

MOMENTS = ("start", "prompt", "end")
# After this long a hook gives up, and the user goes on without it.
PATIENCE_SECONDS = 6
# What a host is told to allow: room for starting Python on a busy machine as well. It is always written
# out, since Claude Code gives SessionEnd 1.5 s otherwise.
LIMIT_SECONDS = 10

# A moment is left out where the host has no such event, or takes no context there.
# `Stop` and `agentStop` come after every turn. They are where those hosts name the transcript.
EVENTS = {
    "claude": {"start": "SessionStart", "prompt": "UserPromptSubmit", "end": "SessionEnd"},
    "codex": {"start": "SessionStart", "prompt": "UserPromptSubmit", "end": "Stop"},
    "cursor": {"start": "sessionStart", "end": "sessionEnd"},
    "gemini": {"start": "SessionStart", "prompt": "BeforeAgent", "end": "SessionEnd"},
    "copilot": {"start": "sessionStart", "end": "agentStop"},
}
