<script setup lang="ts">
import { Upload } from '@element-plus/icons-vue'
import { ElButton } from 'element-plus'
import { useAction } from '../../api/loading'
import FilePicker from '../../components/FilePicker.vue'

const { take } = defineProps<{ label: string; take: (...files: File[]) => Promise<unknown>; accept?: string; multiple?: boolean }>()
const { busy, run } = useAction(async (files: File[]) => files.length && take(...files))
</script>

<template>
  <FilePicker v-slot="{ pick }" :accept :multiple @picked="run">
    <ElButton :icon="Upload" :loading="busy" @click="pick">{{ label }}</ElButton>
  </FilePicker>
</template>
