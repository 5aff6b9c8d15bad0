<script setup lang="ts">
import { request } from '../../api/client'
import { may } from '../../auth/session'
import { wording } from '../../wording/define'
import type { Kind } from '../configuration/kinds'
import type { Values } from '../form/fields'
import { t } from '../wording'
import TestButton from './TestButton.vue'

/** Tries the item that is saved at `path`. */
const { kind, path } = defineProps<{ kind: Kind; path: string }>()
const test = async () => wording(`passed.${kind.name}`, await request<Values | undefined>('post', `${path}/test`)) ?? ''
</script>

<template>
  <TestButton v-if="may(kind.writes)" :label="t('testSaved')" :test />
</template>
